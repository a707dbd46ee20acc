title: Attaching with no flag is documented as an invalid value, but crashes
about: >-
  The driver itself takes the SIGSEGV, through either API.
sources: cuda_runtime_api.h on cudaStreamAttachMemAsync
matrix:
  flags: [single, 0]
  api: [runtime, driver]
buffers:
  data: {allocation: managed, size: 64KiB}
steps:
  - create_stream: work
  - attach: data
    flags: $flags
    stream: work
    api: $api
    expect:
      when: {flags: 0}
      status: cudaErrorInvalidValue
      known: {signal: SIGSEGV, note: 'the flags must be one of three, and InvalidValue is the documented error'}
