title: A failed driver call is returned only, and leaves nothing pending in the runtime
about: Pinning through the driver API is thus a way to try without disturbing other libraries.
sources: cuda_runtime_api.h on cudaGetLastError
matrix:
  api: [runtime, driver]
buffers:
  data: {allocation: registered, size: 4KiB}
steps:
  - {register: data, api: $api, expect: cudaErrorHostMemoryAlreadyRegistered}
  - {get_last_error: , expect: {when: {api: runtime}, status: cudaErrorHostMemoryAlreadyRegistered}}
