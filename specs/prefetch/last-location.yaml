title: A prefetch keeps the bytes and is remembered, for the range it covered and against any preference
sources:
  - cuda_runtime_api.h on cudaMemPrefetchAsync
  - cuda_runtime_api.h on cudaMemRangeGetAttribute
requires: {cudaDevAttrConcurrentManagedAccess: 1}
matrix:
  to: [device, host]
  preferred: [device, host]
  api: [runtime, driver]
buffers:
  data: {allocation: managed, size: 128KiB}
  half: {of: data, size: 64KiB}
steps:
  - write: data
  - {advise: data, advice: set_preferred_location, location: $preferred}
  - {range_attribute: half, attribute: last_prefetch_location, expect: {value: none}}
  - {prefetch: half, to: $to, api: $api}
  - {range_attribute: half, attribute: last_prefetch_location, expect: {value: $to}}
  - {range_attribute: data, attribute: last_prefetch_location, expect: {value: none}}
  - synchronize:
  - {read: data, expect: {bytes: pattern 1}}
