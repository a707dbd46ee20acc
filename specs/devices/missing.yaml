title: Choosing a device that does not exist fails, and pinned memory stays pinned
basis: observed
matrix:
  device: [-1, 0, 1000]
buffers:
  data: {allocation: registered, size: 4KiB}
steps:
  - {set_device: $device, expect: {when: {device: "!= 0"}, status: cudaErrorInvalidDevice}}
  - {pointer_attributes: data, expect: {type: host}}
