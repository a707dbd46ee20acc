title: Upload rate of 128 MiB of pageable memory, by a plain copy and staged through pinned slots
about: The CPU copies every byte, so `pinspec doctor` sees a contended host here first.
matrix:
  via: [engine, staging]
buffers:
  host: {allocation: malloc, size: 128MiB}
  device: {allocation: device, size: 128MiB}
steps:
  - measure: {copy: host, to: device, via: $via}
    clock: host
    processes: 1
    time_cap: 20ms
