title: An upload, a kernel and a download overlap when each has a stream of its own
basis: observed
matrix:
  include:
    - {streams: 1, compute: up, download: up}
    - {streams: 2, compute: compute, download: up}
    - {streams: 3, compute: compute, download: down}
buffers:
  input: &host {allocation: host_alloc, size: 16MiB}
  output: *host
  next: &device {allocation: device, size: 16MiB}
  done: *device
steps:
  - create_stream: up
  - create_stream: compute
  - create_stream: down
  - measure:
      - {copy: input, to: next, stream: up}
      - {launch: spin, duration: 300us, stream: $compute}
      - {copy: done, to: output, stream: $download}
    bytes: 0
    relative_to: {streams: 1, compute: up, download: up}
    expect: {when: {streams: 3, cudaDevAttrAsyncEngineCount: ">= 2"}, speedup: "> 1.1"}
