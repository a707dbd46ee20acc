title: The host cannot write device memory through its pointer
basis: observed
requires: {cudaDevAttrIntegrated: 0}
matrix:
  allocation: [host_alloc, device]
buffers:
  data: {allocation: $allocation, size: 4KiB}
steps:
  - {write: data, direct: true, expect: {when: {allocation: device}, signal: SIGSEGV}}
