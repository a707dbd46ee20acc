title: A queued upload from registered memory survives munmap
about: The registration holds the pages, and munmap waits for nothing.
basis: observed
requires: {cudaDevAttrPageableMemoryAccessUsesHostPageTables: 0}
buffers:
  data: {allocation: registered, size: 4MiB}
  target: {allocation: device, size: 4MiB}
steps:
  - write: data
  - hold:
  - {copy: data, to: target, async: true}
  - {free: data, with: munmap, expect: {blocks: false}}
  - release:
  - {read: target, expect: {bytes: pattern 1}}
