title: Memory that is only mlocked blocks like pageable memory
sources: https://github.com/deepspeedai/DeepSpeed/pull/8283
basis: observed
matrix:
  allocation: [mlocked, registered]
buffers:
  source: {allocation: device, size: 4KiB}
  data: {allocation: $allocation, size: 4KiB}
steps:
  - hold:
  - {copy: source, to: data, async: true, expect: [{when: {allocation: mlocked}, blocks: true}, {blocks: false}]}
