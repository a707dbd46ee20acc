title: A download writes its range and not one byte around it
sources: cuda_runtime_api.h on cudaMemcpy
matrix:
  allocation: [malloc, registered, host_alloc]
  alignment: [1, 4KiB]
  size: [2, 2MiB + 1]
buffers:
  block: {allocation: $allocation, size: $size + 16KiB, alignment: $alignment}
  before: {of: block, size: 8KiB}
  data: {after: before, size: $size}
  behind: {after: data}
  source: {allocation: device, size: $size}
steps:
  - {write: block, bytes: 255}
  - write: source
  - {copy: source, to: data}
  - {read: data, expect: {bytes: pattern 1}}
  - {read: before, expect: {bytes: 255}}
  - {read: behind, expect: {bytes: 255}}
