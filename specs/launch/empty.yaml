title: An empty grid or block is refused, under another name from CUDA 13 on
basis: observed
matrix:
  grid: [0, 1]
  block: [0, 1]
  api: [runtime, driver]
buffers:
  out: {allocation: device, size: 16}
steps:
  - launch: fill
    buffer: out
    grid: $grid
    block: $block
    api: $api
    expect:
      - {when: {grid: 1, block: 1}, status: cudaSuccess}
      - {when: {api: runtime, runtime: "< 13"}, status: cudaErrorInvalidConfiguration}
      - cudaErrorInvalidValue
