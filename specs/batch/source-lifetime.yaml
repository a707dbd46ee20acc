title: A batch has read its source on returning if asked to, and otherwise reads it in stream order
sources: cuda_runtime_api.h on cudaMemcpyBatchAsync
matrix:
  allocation: [malloc, host_alloc]
  order: [stream, during_call]
buffers:
  data: {allocation: $allocation, size: 64KiB}
  target: {allocation: device, size: 64KiB}
steps:
  - {write: data, bytes: pattern 1}
  - create_stream: work
  - hold: work
  - {copy: data, to: target, via: batch, order: $order, stream: work, as: queued}
  - {write: data, bytes: pattern 2}
  - release:
  - synchronize: work
  - read: target
    expect: [{when: {order: stream, queued.blocks: false}, bytes: pattern 2}, {bytes: pattern 1}]
