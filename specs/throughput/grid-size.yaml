title: How many blocks a kernel needs to fill the link
matrix:
  to: [device, host]
  grid: [1, 4, 16, 64, 1024]
buffers:
  host: {allocation: host_alloc, size: 4MiB}
  device: {allocation: device, size: 4MiB}
steps:
  - measure:
      - {copy: host, to: device, via: kernel, grid: $grid, when: {to: device}}
      - {copy: device, to: host, via: kernel, grid: $grid, when: {to: host}}
    repeat: 2
    relative_to: {grid: 1024}
