title: A forked child cannot use its parent's context, and does the parent no harm by trying
basis: observed
buffers:
  pinned: {allocation: registered, size: 64KiB}
  data: {allocation: mmap, size: 64KiB}
steps:
  - fork: child
  - {register: data, by: child, expect: cudaErrorInitializationError}
  - {unregister: pinned, by: child, expect: cudaErrorInitializationError}
  - {register: data, api: driver, by: child, expect: CUDA_ERROR_NOT_INITIALIZED}
  - {register: data, expect: cudaSuccess}
  - {pointer_attributes: pinned, expect: {type: host}}
