title: Moving managed memory by page faults and by prefetching
requires: {cudaDevAttrConcurrentManagedAccess: 1}
matrix:
  to: [device, host]
  moved_by: [faults, prefetch]
  size: [1MiB, 16MiB]
buffers:
  data: {allocation: managed, size: $size}
  device: {allocation: device, size: $size}
  host: {allocation: malloc, size: $size}
steps:
  - setup:
      - {prefetch: data, to: host, when: {to: device}}
      - {prefetch: data, to: device, when: {to: host}}
    measure:
      - {prefetch: data, to: $to, when: {moved_by: prefetch}}
      - {copy: data, to: device, via: kernel, when: {moved_by: faults, to: device}}
      - {copy: data, to: host, via: cpu, when: {moved_by: faults, to: host}}
    relative_to: {moved_by: faults}
