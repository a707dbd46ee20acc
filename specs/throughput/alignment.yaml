title: Copy rate by the alignment of the host address
about: The kernel moves single bytes when the two addresses differ by other than a multiple of 16.
matrix:
  mover: [engine, kernel]
  to: [device, host]
  alignment: [1, 64, 4KiB]
buffers:
  host: {allocation: host_alloc, size: 8MiB, alignment: $alignment}
  device: {allocation: device, size: 8MiB}
steps:
  - measure:
      - {copy: host, to: device, via: $mover, async: true, when: {to: device}}
      - {copy: device, to: host, via: $mover, async: true, when: {to: host}}
    repeat: 2
    relative_to: {alignment: 4KiB}
