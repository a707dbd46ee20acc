title: Query, clear the error, and register unless the type is known, which is right on every version
about: >-
  This pins a buffer from the caller, however it was allocated. Testing only the status, as was right before
  CUDA 11, now takes all memory for pinned.
sources:
  - 'Question "CUDA: determine whether a host buffer is pinned (page-locked)"'
  - cuda_runtime_api.h on cudaPointerGetAttributes
matrix:
  allocation: [malloc, mmap, mlocked, shared_memory, registered, host_alloc]
buffers:
  data: {allocation: $allocation, size: 64KiB}
  result: {allocation: device, size: 64KiB}
steps:
  - {pointer_attributes: data, as: query, expect: {status: [cudaSuccess, cudaErrorInvalidValue]}}
  - {get_last_error: , expect: {status: [cudaSuccess, cudaErrorInvalidValue]}}
  - {register: data, flags: portable, when: {query.type: "!= host, != device, != managed"}}
  - {pointer_attributes: data, expect: {type: host}}
  - {launch: fill, buffer: result, value: 7}
  - {copy: result, to: data, async: true}
  - synchronize:
  - {get_last_error: , expect: cudaSuccess}
  - {read: data, expect: {bytes: 7}}
