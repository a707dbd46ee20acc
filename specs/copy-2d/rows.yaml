title: A 2D copy moves each row and leaves the padding between rows alone
sources: cuda_runtime_api.h on cudaMemcpy2D
matrix:
  allocation: [malloc, registered, host_alloc, managed]
  async: [false, true]
  api: [runtime, driver]
buffers:
  source: {allocation: device, size: 4KiB}
  image: {allocation: $allocation, size: 4 * 256}
  last_row: {of: image, offset: 3 * 256, size: 100}
  padding: {of: image, offset: 100, size: 256 - 100}
steps:
  - {write: source, bytes: 7}
  - {write: image, bytes: 1}
  - {copy_2d: source, to: image, width: 100, height: 4, pitch: 512, to_pitch: 256, async: $async, api: $api}
  - synchronize:
  - {read: last_row, expect: {bytes: 7}}
  - {read: padding, expect: {bytes: 1}}
