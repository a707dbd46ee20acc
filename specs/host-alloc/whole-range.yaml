title: Pinned memory is pinned from its first byte to its last, whatever its size
sources: cuda_runtime_api.h on cudaMallocHost
matrix:
  allocation: [host_alloc, malloc_host]
  size: [1, 2MiB + 1]
  api: [runtime, driver]
buffers:
  data: {allocation: $allocation, size: $size, api: $api}
  last: {of: data, offset: $size - 1}
steps:
  - {pointer_attributes: last, expect: {type: host}}
  - {launch: fill, buffer: data, value: 7}
  - synchronize:
  - {read: data, expect: {bytes: 7}}
