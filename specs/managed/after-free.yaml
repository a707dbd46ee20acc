title: Writing to managed memory after cudaFree crashes
about: A small allocation can share its pages with a live one, and then nothing shows the mistake.
sources: Forum thread "Managed memory crash"
basis: observed
matrix:
  freed: [false, true]
buffers:
  data: {allocation: managed, size: 4MiB}
steps:
  - write: data
  - {free: data, when: {freed: true}}
  - {write: data, expect: {when: {freed: true}, signal: SIGSEGV}}
