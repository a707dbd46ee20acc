title: More than 2 GiB can be pinned in one call
about: >-
  On some Linux 6.11 to 6.13 kernels this fails and the memory leaks until a reboot. No recorded machine has
  such a kernel.
sources: https://github.com/pytorch/pytorch/issues/139884
tags: [disruptive, large]
basis: observed
matrix:
  size: [64MiB, 2GiB + 2MiB]
buffers:
  data: {allocation: mmap, size: $size}
  end: {of: data, offset: $size - 64KiB}
steps:
  - {register: data, expect: cudaSuccess}
  - {launch: fill, buffer: end, value: 7}
  - synchronize:
  - {read: end, expect: {bytes: 7}}
  - unregister: data
