title: A memset may be empty, and may not run past its allocation
basis: observed
requires: {cudaDevAttrPageableMemoryAccess: 0}
matrix:
  allocation: [host_alloc, managed, device]
  size: [0, 2MiB, 2MiB + 1]
  api: [runtime, driver]
buffers:
  data: {allocation: $allocation, size: 2MiB}
steps:
  - {write: data, bytes: 1}
  - {memset: data, value: 7, size: $size, api: $api, expect: {when: {size: "> 2MiB"}, status: cudaErrorInvalidValue}}
  - synchronize:
  - {read: data, expect: [{when: {size: 2MiB}, bytes: 7}, {bytes: 1}]}
