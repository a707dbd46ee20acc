title: The host may write managed memory while a kernel runs only with concurrent access or a host attachment
about: >-
  The crash where concurrent managed access is 0, as on Windows, WSL2 and Jetson, is from the documentation and
  unconfirmed.
sources:
  - Forum thread "Managed memory crash"
  - cuda_runtime_api.h on cudaStreamAttachMemAsync
  - https://github.com/ml-explore/mlx/issues/3645
matrix:
  flags: [global, host]
  resident: [host, device]
  exclude: {flags: host, resident: device}
buffers:
  data: {allocation: managed, size: 1MiB, flags: $flags}
steps:
  - {launch: fill, buffer: data, when: {resident: device}}
  - synchronize:
  - hold:
  - write: data
    expect:
      - {when: {flags: global, cudaDevAttrConcurrentManagedAccess: 0}, signal: [SIGSEGV, SIGBUS], basis: observed}
      - {blocks: false}
  - release:
  - synchronize:
  - {read: data, expect: {bytes: pattern 1}}
