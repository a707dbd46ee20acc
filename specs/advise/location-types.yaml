title: The type and id of a preferred location and of the last prefetch read back as they were given
sources: cuda_runtime_api.h on cudaMemRangeGetAttribute
requires: {cudaDevAttrConcurrentManagedAccess: 1, runtime: ">= 12.2"}
matrix:
  location: [device, host, numa_node]
  api: [runtime, driver]
buffers:
  data: {allocation: managed, size: 64KiB}
steps:
  - {range_attribute: data, attribute: preferred_location_type, api: $api, expect: {value: none}}
  - {range_attribute: data, attribute: last_prefetch_location_type, api: $api, expect: {value: none}}
  - {advise: data, advice: set_preferred_location, location: $location, api: $api}
  - {prefetch: data, to: $location, api: $api}
  - {range_attribute: data, attribute: preferred_location_type, api: $api, expect: {value: $location}}
  - {range_attribute: data, attribute: last_prefetch_location_type, api: $api, expect: {value: $location}}
  - {range_attribute: data, attribute: preferred_location_id, <<: &id {when: {location: "!= host"}, expect: {value: 0}}}
  - {range_attribute: data, attribute: last_prefetch_location_id, <<: *id}
