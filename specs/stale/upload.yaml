title: An upload from an address that was reused under a live registration sends the old bytes
about: >-
  The memory was unmapped without being unregistered, and new memory got its address. Every call succeeds. Small
  uploads go through the CPU and so get the new bytes.
sources: Forum thread "cudaHostRegister fn. multiple times called (with same parameters) - problem ?"
tags: silent_corruption
basis: observed
requires: {cudaDevAttrPageableMemoryAccessUsesHostPageTables: 0}
matrix:
  size: [4KiB, 64KiB]
  unregistered: [true, false]
buffers:
  old: {allocation: registered, size: $size}
  target: {allocation: device, size: $size}
steps:
  - {write: old, bytes: pattern 1}
  - {unregister: old, when: {unregistered: true}}
  - {allocate: new, allocation: mmap, size: $size, at: old}
  - {write: new, bytes: pattern 2}
  - {copy: new, to: target}
  - read: target
    expect: [{when: {unregistered: false, size: 64KiB}, bytes: pattern 1}, {bytes: pattern 2}]
