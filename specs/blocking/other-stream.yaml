title: A pageable copy does not wait for a kernel on another stream
basis: observed
matrix:
  size: [4KiB, 4MiB]
  held: [other, work]
buffers:
  data: {allocation: malloc, size: $size}
  device: {allocation: device, size: $size}
steps:
  - write: device
  - {write: data, bytes: 0}
  - create_stream: work
  - create_stream: other
  - hold: $held
  - {copy: device, to: data, stream: work, expect: [{when: {held: other}, blocks: false}, {blocks: true}]}
  - release:
  - {read: data, expect: {bytes: pattern 1}}
