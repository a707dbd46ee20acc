title: Uploading 256 scattered pieces one by one, as a batch, by graph and by a gather kernel
about: This is how the many small blocks of a KV cache are moved.
sources: https://github.com/vllm-project/vllm/issues/57555
matrix:
  size: [64KiB, 1MiB, 16MiB]
  via: [engine, batch, graph, kernel]
buffers:
  host: {allocation: host_alloc, size: $size}
  device: {allocation: device, size: $size}
steps:
  - create_stream: work
  - measure: {copy: host, to: device, pieces: 256, via: $via, stream: work}
    clock: host
    relative_to: {via: engine}
