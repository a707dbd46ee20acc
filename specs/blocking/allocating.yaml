title: Freeing waits for a kernel on another stream, and allocating does not
about: If that kernel waits for the host or for another rank, freeing pinned memory deadlocks.
sources:
  - https://github.com/NVIDIA/nccl/issues/48
  - cuda_runtime_api.h on cudaFree
basis: observed
matrix:
  allocation: [host_alloc, managed, device]
  size: [4KiB, 4MiB]
requires: {cudaDevAttrConcurrentManagedAccess: 1}
steps:
  - create_stream: work
  - hold: work
  - {allocate: data, allocation: $allocation, size: $size, expect: {blocks: false}}
  - {free: data, expect: {blocks: true}}
