title: Registering refuses flags that do not exist
basis: observed
matrix:
  flags: [3, 0x10, 0x100, 0x80000000]
  api: [runtime, driver]
buffers:
  data: {allocation: mmap, size: 64KiB}
steps:
  - {register: data, flags: $flags, api: $api, expect: {when: {flags: "> 3"}, status: cudaErrorInvalidValue}}
