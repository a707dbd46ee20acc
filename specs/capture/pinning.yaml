title: Registering during a capture is refused and spoils the capture, unless its mode is relaxed
about: Runtime 10.0 has no modes, and allows it.
sources: cuda.h on cuThreadExchangeStreamCaptureMode
basis: observed
matrix:
  mode: [global, thread_local, relaxed]
  api: [runtime, driver]
buffers:
  data: {allocation: mmap, size: 64KiB}
steps:
  - create_stream: work
  - {begin_capture: work, mode: $mode}
  - register: data
    api: $api
    expect: {when: &unsafe {mode: "!= relaxed", runtime: ">= 10.1"}, status: cudaErrorStreamCaptureUnsupported}
  - {end_capture: work, expect: {when: *unsafe, status: cudaErrorStreamCaptureInvalidated}}
