title: Linux can write to a file what a kernel left in pinned or managed memory, and not in device memory
basis: observed
requires: {cudaDevAttrConcurrentManagedAccess: 1, cudaDevAttrIntegrated: 0}
matrix:
  allocation: [registered, host_alloc, write_combined, managed, device]
buffers:
  data: {allocation: $allocation, size: 64KiB}
steps:
  - {launch: fill, buffer: data, value: 7}
  - synchronize:
  - {file_write: data, expect: [{when: {allocation: device}, status: EFAULT}, {bytes: 7}]}
