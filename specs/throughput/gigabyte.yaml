title: Copy rate of 1 GiB
matrix:
  allocation: [malloc, host_alloc]
  to: [device, host]
  size: 1GiB
buffers:
  host: {allocation: $allocation, size: $size}
  device: {allocation: device, size: $size}
steps:
  - measure:
      - {copy: host, to: device, async: true, when: {to: device}}
      - {copy: device, to: host, async: true, when: {to: host}}
    processes: 1
