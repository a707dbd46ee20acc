title: A reset is documented to destroy all allocations, but from a new thread it does nothing
about: >-
  The thread has not used the device yet. For one that has, see reset/host-writes.
sources: cuda_runtime_api.h on cudaDeviceReset
buffers:
  data: {allocation: host_alloc, size: 1MiB}
steps:
  - {pointer_attributes: data, api: driver, together: true, expect: {type: host}}
  - {reset: , by: newcomer}
  - pointer_attributes: data
    api: driver
    together: true
    expect:
      type: unregistered
      known: {type: host, note: documented to destroy all allocations on the current device in the process}
