title: Unregistering a null pointer is an error, unlike freeing one
basis: observed
matrix:
  api: [runtime, driver]
steps:
  - {unregister: "null", api: $api, expect: cudaErrorInvalidValue}
  - {free: "null", with: cuda_free_host, api: $api, expect: cudaSuccess}
