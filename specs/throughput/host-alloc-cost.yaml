title: The cost of cudaHostAlloc and cudaFreeHost, by size
matrix:
  call: [allocate, free]
  size: [4KiB, 2MiB, 32MiB]
steps:
  - setup: {allocate: data, allocation: host_alloc, size: $size, when: {call: free}}
    measure:
      - {allocate: data, allocation: host_alloc, size: $size, when: {call: allocate}}
      - {free: data, when: {call: free}}
    teardown: {free: data, when: {call: allocate}}
