title: A kernel that writes pageable memory ruins the context, and a reset does not mend it
about: The error is sticky. The answer for GPUs that can reach pageable memory is in zero-copy/pageable.
sources: driver_types.h on cudaErrorIllegalAddress
tags: disruptive
requires: {cudaDevAttrPageableMemoryAccess: 0}
matrix:
  allocation: [registered, mmap]
buffers:
  data: {allocation: $allocation, size: 4KiB}
  other: {allocation: mmap, size: 4KiB}
steps:
  - {launch: fill, buffer: data, expect: cudaSuccess}
  - {synchronize: , expect: &fatal {when: {allocation: mmap}, status: cudaErrorIllegalAddress}}
  - {get_last_error: , expect: *fatal}
  - {register: other, expect: *fatal}
  - {synchronize: , by: another_thread, expect: *fatal}
  - reset:
  - {synchronize: , expect: {when: {allocation: mmap}, status: cudaErrorDevicesUnavailable, basis: observed}}
