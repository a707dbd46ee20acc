title: Of several threads that unregister one range at once, exactly one succeeds
basis: observed
matrix:
  threads: [1, 8]
buffers:
  data: {allocation: registered, size: 1MiB}
steps:
  - race: [unregister: data]
    threads: $threads
    expect: {outcomes: {cudaSuccess: 1, cudaErrorHostMemoryNotRegistered: $threads - 1}}
  - {register: data, expect: cudaSuccess}
