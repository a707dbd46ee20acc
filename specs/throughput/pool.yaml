title: Ways to build a pinned pool of 1 GiB
about: The others fault the pages in on 16 threads, then register them in one call, so a copy may span the pool.
sources: https://github.com/rapidsai/rmm/issues/2496
matrix:
  size: 1GiB
  allocation: [host_alloc, mmap, huge_pages]
steps:
  - measure:
      - {allocate: pool, allocation: $allocation, size: $size}
      - {madvise: pool, advice: populate, threads: 16, when: {allocation: "!= host_alloc"}}
      - {register: pool, when: {allocation: "!= host_alloc"}}
    teardown:
      - {unregister: pool, when: {allocation: "!= host_alloc"}}
      - free: pool
    bytes: $size
    processes: 1
    relative_to: {allocation: host_alloc}
