title: An async 2D download returns early only into pinned memory
basis: observed
matrix:
  allocation: [malloc, host_alloc]
buffers:
  source: {allocation: device, size: 64KiB}
  image: {allocation: $allocation, size: 64KiB}
steps:
  - hold:
  - copy_2d: source
    to: image
    width: 100
    height: 256
    to_pitch: 256
    async: true
    expect: [{when: {allocation: malloc}, blocks: true}, {blocks: false}]
