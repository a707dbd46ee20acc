title: The longest that a launch takes while another thread registers 128 MiB, whole or in chunks
about: Registering memory slows down the kernel launches of other threads.
sources: https://github.com/vllm-project/vllm/pull/51414
matrix:
  chunks: [1, 16]
buffers:
  pool: {allocation: mmap, size: 128MiB}
steps:
  - {madvise: pool, advice: populate}
  - create_stream: work
  - measure: {launch: spin, stream: work}
    stalled_by: {register: pool, pieces: $chunks}
    teardown: {unregister: pool, pieces: $chunks}
    relative_to: {chunks: 1}
