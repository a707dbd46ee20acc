title: An async download returns early only into pinned memory
sources:
  - Forum thread on adding arrays with cudaHostAlloc and cudaMemcpyAsync
  - https://docs.nvidia.com/cuda/archive/12.2.0/cuda-runtime-api/api-sync-behavior.html
  - https://github.com/numba/numba/issues/5130
basis: observed
matrix:
  allocation: [malloc, registered, host_alloc]
  size: [4KiB, 4MiB]
  stream: [legacy, per_thread, blocking, non_blocking]
buffers:
  source: {allocation: device, size: $size}
  data: {allocation: $allocation, size: $size}
steps:
  - write: source
  - {write: data, bytes: 0}
  - {create_stream: work, kind: $stream}
  - hold: work
  - {copy: source, to: data, stream: work, expect: [{when: {allocation: malloc}, blocks: true}, {blocks: false}]}
  - release:
  - synchronize: work
  - {read: data, expect: {bytes: pattern 1, basis: required}}
