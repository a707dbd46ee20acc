title: Copy rate of a kernel that reads or writes host memory in place
matrix:
  to: [device, host]
  size: [1, 4KiB, 1MiB, 16MiB]
buffers:
  host: {allocation: host_alloc, size: $size}
  device: {allocation: device, size: $size}
steps:
  - measure:
      - {copy: host, to: device, via: kernel, when: {to: device}}
      - {copy: device, to: host, via: kernel, when: {to: host}}
