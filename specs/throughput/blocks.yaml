title: Moving 32 scattered blocks by plain copies, as a batch, by graph and by a gather kernel, on an idle and a busy GPU
about: >-
  This is how the blocks of a KV cache are moved. On the busy GPU, kernels of 2 ms take every multiprocessor, so a
  copying kernel must wait for one of them to end.
sources: https://github.com/vllm-project/vllm/issues/57555
symptoms:
  - many small cudaMemcpyAsync calls reach a fraction of the PCIe bandwidth
  - swapping or offloading KV cache blocks to the CPU is slow
  - is cudaMemcpyBatchAsync, a CUDA graph or a gather kernel faster for scattered blocks
  - my gather kernel is fast in a benchmark and slow while the model runs
  - thousands of small copies are slow, and one large copy is fast
trouble:
  - gpu=idle,block=16KiB,via=engine
  - gpu=busy,via=kernel
advice:
  do: >-
    Make the blocks larger if you can, and otherwise move them with cudaMemcpyBatchAsync (CUDA 12.8). A gather kernel
    wins on small blocks only while the GPU is idle.
  shown_by: throughput/blocks[gpu=busy,direction=both,block=256KiB,via=batch]
matrix:
  block: [16KiB, 256KiB, 4MiB]
  gpu: [idle, busy]
  direction: [up, down, both]
  via: [engine, batch, graph, kernel]
buffers:
  input: &host {allocation: host_alloc, size: 32 * $block}
  next: &device {allocation: device, size: 32 * $block}
steps:
  - {<<: *host, allocate: output, when: {direction: both}}
  - {<<: *device, allocate: done, when: {direction: both}}
  - create_stream: first
  - create_stream: second
  - create_stream: compute
  - measure:
      - {copy: input, to: next, pieces: 32, via: $via, stream: first, when: {direction: [up, both]}}
      - {copy: next, to: input, pieces: 32, via: $via, stream: first, when: {direction: down}}
      - {copy: done, to: output, pieces: 32, via: $via, stream: second, when: {direction: both}}
    against: {launch: spin, duration: 2ms, grid: 264, block: 1024, stream: compute, when: {gpu: busy}}
    clock: host
    relative_to: {via: engine}
