title: Upload rate of pinned memory on the NUMA node farthest from the GPU
about: "`pinspec doctor` says from this what binding to the GPU's node gains. No recorded machine has a second node."
buffers:
  host: {allocation: registered, size: 128MiB, node: far}
  device: {allocation: device, size: 128MiB}
steps:
  - measure: {copy: host, to: device, async: true}
    processes: 1
    time_cap: 20ms
