title: Pinning is not bound by the limit on locked memory
about: With the limit at 0, mlock fails, and registering and cudaHostAlloc still succeed.
basis: observed
buffers:
  data: {allocation: mmap, size: 4MiB}
steps:
  - limit_memlock: 0
  - {mlock: data, expect: EPERM}
  - {register: data, expect: cudaSuccess}
  - {allocate: pinned, allocation: host_alloc, size: 4MiB, expect: cudaSuccess}
