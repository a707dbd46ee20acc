title: Advice, prefetches and range attributes refuse an empty range and one past the allocation
basis: observed
requires: {cudaDevAttrConcurrentManagedAccess: 1, cudaDevAttrPageableMemoryAccess: 0}
matrix:
  size: [0, 1, 4MiB, 4MiB + 1]
  api: [runtime, driver]
buffers:
  data: {allocation: managed, size: 4MiB}
steps:
  - advise: data
    advice: set_read_mostly
    <<: &how {size: $size, api: $api, expect: {when: {size: [0, 4MiB + 1]}, status: cudaErrorInvalidValue}}
  - {prefetch: data, <<: *how}
  - {range_attribute: data, attribute: read_mostly, <<: *how}
