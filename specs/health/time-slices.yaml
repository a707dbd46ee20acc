title: The time of a kernel that spins for 250 us
about: >-
  It takes longer only if the GPU gives turns to another context, so `pinspec doctor` finds a neighbour by it that no
  list of processes shows. A sample is 32 such kernels, which outlast several turns.
steps:
  - measure: {launch: spin, duration: 250us}
    repeat: 32
    processes: 1
    time_cap: 20ms
