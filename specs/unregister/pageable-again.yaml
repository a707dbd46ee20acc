title: Unregistered memory is pageable again, and can be registered anew
sources: cuda_runtime_api.h on cudaHostUnregister
matrix:
  allocation: [malloc, huge_pages, shared_memory]
  api: [runtime, driver]
buffers:
  data: {allocation: $allocation, size: 64KiB}
  target: {allocation: device, size: 64KiB}
steps:
  - {register: data, api: $api}
  - {unregister: data, api: $api}
  - {pointer_attributes: data, api: driver, together: true, expect: {type: unregistered}}
  - write: data
  - {copy: data, to: target}
  - {read: target, expect: {bytes: pattern 1}}
  - {register: data, api: $api, expect: cudaSuccess}
