title: Unregistering waits for a kernel on any stream, and registering does not
about: The kernel has nothing to do with the buffer.
basis: observed
matrix:
  stream: [legacy, per_thread, blocking, non_blocking]
  api: [runtime, driver]
buffers:
  data: {allocation: mmap, size: 64KiB}
steps:
  - {create_stream: work, kind: $stream}
  - hold: work
  - {register: data, api: $api, expect: {blocks: false}}
  - {unregister: data, api: $api, expect: {blocks: true}}
