title: The time of one dependent read from a kernel
about: The device buffer is small enough to stay in the GPU's cache.
matrix:
  allocation: [host_alloc, write_combined, registered, device]
buffers:
  data: {allocation: $allocation, size: 2MiB}
steps:
  - measure: {launch: chase, buffer: data}
