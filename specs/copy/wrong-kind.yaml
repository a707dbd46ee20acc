title: Stating the opposite direction is undefined
sources: cuda_runtime_api.h on cudaMemcpy
matrix:
  kind: [host_to_device, device_to_host]
buffers:
  data: {allocation: malloc, size: 64KiB}
  target: {allocation: device, size: 64KiB}
steps:
  - write: data
  - {write: target, bytes: 0}
  - {copy: data, to: target, kind: $kind, expect: &misuse {when: {kind: device_to_host}, basis: undefined}}
  - {read: target, expect: [*misuse, {bytes: pattern 1}]}
