title: How long an async copy keeps the calling thread
matrix:
  allocation: [malloc, host_alloc]
  to: [device, host]
  size: [4KiB, 1MiB]
buffers:
  host: {allocation: $allocation, size: $size}
  device: {allocation: device, size: $size}
steps:
  - create_stream: work
  - measure:
      - {copy: host, to: device, stream: work, when: {to: device}}
      - {copy: device, to: host, stream: work, when: {to: host}}
    wait: false
    bytes: 0
