title: Only pinned memory has a device address to ask for
sources: cuda_runtime_api.h on cudaHostGetDevicePointer
basis: observed
requires: {cudaDevAttrPageableMemoryAccess: 0}
matrix:
  allocation: [host_alloc, malloc, mlocked, managed, device]
  api: [runtime, driver]
buffers:
  data: {allocation: $allocation, size: 64KiB}
steps:
  - get_device_pointer: data
    api: $api
    expect: [{when: {allocation: host_alloc}, pointer: same}, cudaErrorInvalidValue]
