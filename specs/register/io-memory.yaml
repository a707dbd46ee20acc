title: Ordinary memory cannot be registered as I/O memory
about: The flag is for another device's mapped registers. pinspec maps none, so only the refusal is covered.
sources: cuda_runtime_api.h on cudaHostRegister
basis: observed
matrix:
  flags: [default, io_memory]
  api: [runtime, driver]
buffers:
  data: {allocation: mmap, size: 64KiB}
steps:
  - write: data
  - {register: data, flags: $flags, api: $api, expect: {when: {flags: io_memory}, status: cudaErrorInvalidValue}}
