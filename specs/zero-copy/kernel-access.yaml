title: A kernel reads and writes pinned and managed memory in place
sources:
  - cuda_runtime_api.h on cudaHostAlloc
  - cuda_runtime_api.h on cudaHostRegister
requires: {cudaDevAttrUnifiedAddressing: 1}
matrix:
  source: [registered, host_alloc, write_combined, managed]
  target: [registered, host_alloc, managed]
buffers:
  from: {allocation: $source, size: 10000}
  to: {allocation: $target, size: 10000}
steps:
  - write: from
  - {write: to, bytes: 0}
  - {launch: copy, buffer: [from, to]}
  - synchronize:
  - {read: to, expect: {bytes: pattern 1}}
