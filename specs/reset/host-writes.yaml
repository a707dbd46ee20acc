title: After another component resets the device, writing to managed or host-alloc memory crashes
about: >-
  A plugin host or any library in the process can call cudaDeviceReset. The crash on Windows 7 inside Maya that
  prompted this is not reproduced.
sources:
  - Forum thread "Managed memory crash"
  - cuda_runtime_api.h on cudaDeviceReset
matrix:
  allocation: [registered, host_alloc, managed]
buffers:
  data: {allocation: $allocation, size: 1MiB}
steps:
  - {write: data, bytes: 1}
  - {synchronize: , by: other_component}
  - {reset: , by: other_component}
  - write: data
    bytes: 1
    expect: {when: {allocation: "!= registered"}, signal: SIGSEGV, basis: observed}
  - {read: data, expect: {bytes: 1}}
