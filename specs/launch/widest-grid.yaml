title: A grid of 2Gi - 1 blocks, the most that a device takes, runs
about: It keeps the GPU busy for seconds, which would trip a display's watchdog, so a GPU that has one is left out.
sources: driver_types.h on cudaErrorInvalidConfiguration
tags: large
requires: {cudaDevAttrMaxGridDimX: 2Gi - 1, cudaDevAttrKernelExecTimeout: 0}
buffers:
  out: {allocation: device, size: 4KiB}
steps:
  - {write: out, bytes: 0}
  - {launch: fill, buffer: out, value: 7, grid: 2Gi - 1, block: 1}
  - synchronize:
  - {read: out, expect: {bytes: 7}}
