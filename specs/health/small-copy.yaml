title: The time from calling for an upload of 4 KiB until it has arrived
about: "`pinspec doctor` sees here what the driver, and any library before it, adds to each call."
buffers:
  host: {allocation: host_alloc, size: 4KiB}
  device: {allocation: device, size: 4KiB}
steps:
  - measure: {copy: host, to: device, async: true}
    clock: host
    processes: 1
    time_cap: 20ms
