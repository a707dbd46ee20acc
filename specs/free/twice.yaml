title: Freeing twice is an error, and does no harm
sources:
  - cuda_runtime_api.h on cudaFree
  - cuda_runtime_api.h on cudaFreeHost
matrix:
  allocation: [host_alloc, managed, device]
  size: [4KiB, 4MiB]
  api: [runtime, driver]
buffers:
  data: {allocation: $allocation, size: $size, api: $api}
steps:
  - free: data
  - free: data
    expect:
      - when: {allocation: "!= host_alloc", api: runtime, runtime: "<= 10.0"}
        status: cudaErrorInvalidDevicePointer
        basis: observed
      - cudaErrorInvalidValue
  - synchronize:
