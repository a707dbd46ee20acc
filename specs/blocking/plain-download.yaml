title: A plain download waits for kernels on every stream except a non-blocking one
sources: https://docs.nvidia.com/cuda/archive/12.2.0/cuda-runtime-api/api-sync-behavior.html
matrix:
  allocation: [malloc, host_alloc]
  stream: [legacy, per_thread, blocking, non_blocking]
buffers:
  source: {allocation: device, size: 64KiB}
  data: {allocation: $allocation, size: 64KiB}
steps:
  - write: source
  - {write: data, bytes: 0}
  - {create_stream: work, kind: $stream}
  - hold: work
  - {copy: source, to: data, expect: [{when: {stream: non_blocking}, blocks: false, basis: observed}, {blocks: true}]}
  - release:
  - {read: data, expect: {bytes: pattern 1}}
