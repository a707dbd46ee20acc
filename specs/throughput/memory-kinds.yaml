title: Only memory that CUDA has pinned copies at the link's speed; mlock alone does not
sources: https://github.com/deepspeedai/DeepSpeed/pull/8283
basis: observed
matrix:
  allocation: [mmap, huge_pages, shared_memory]
  register: [false, true]
  to: [device, host]
  include:
    - {allocation: mlocked, register: false, to: device}
    - {allocation: mlocked, register: false, to: host}
    - {allocation: host_alloc, register: false, to: device}
    - {allocation: host_alloc, register: false, to: host}
    - {allocation: write_combined, register: false, to: device}
    - {allocation: write_combined, register: false, to: host}
buffers:
  host: {allocation: $allocation, size: 16MiB}
  device: {allocation: device, size: 16MiB}
steps:
  - {register: host, when: {register: true}}
  - measure:
      - {copy: host, to: device, async: true, when: {to: device}}
      - {copy: device, to: host, async: true, when: {to: host}}
    clock: host
    relative_to: {allocation: host_alloc, register: false}
    expect:
      - {when: {register: true}, speedup: "> 0.7"}
      - {when: {allocation: mlocked, cudaDevAttrPageableMemoryAccessUsesHostPageTables: 0}, speedup: "< 1"}
