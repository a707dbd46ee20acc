title: An async upload reads pinned memory when it runs, and pageable memory when it is called
about: >-
  Code that reuses its buffer straight after the call works with pageable memory, and sends the wrong bytes once
  the buffer is pinned.
sources: cuda_runtime_api.h on cudaMemcpyAsync
tags: silent_corruption
basis: observed
matrix:
  allocation: [malloc, host_alloc, registered]
  size: [4KiB, 1MiB]
buffers:
  data: {allocation: $allocation, size: $size}
  target: {allocation: device, size: $size}
steps:
  - {write: data, bytes: pattern 1}
  - hold:
  - {copy: data, to: target, async: true}
  - {write: data, bytes: pattern 2}
  - release:
  - read: target
    expect: [{when: {allocation: malloc}, bytes: pattern 1}, {bytes: pattern 2}]
