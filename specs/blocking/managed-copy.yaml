title: An async copy of managed memory returns early, and a plain one waits
basis: observed
requires: {cudaDevAttrConcurrentManagedAccess: 1}
matrix:
  async: [false, true]
buffers:
  source: {allocation: device, size: 64KiB}
  data: {allocation: managed, size: 64KiB}
steps:
  - {memset: data, value: 0}
  - write: source
  - hold:
  - {copy: source, to: data, async: $async, expect: [{when: {async: true}, blocks: false}, {blocks: true}]}
  - release:
  - synchronize:
  - {read: data, expect: {bytes: pattern 1}}
