title: Allocating 0 bytes of managed memory is documented as an invalid value, but newer runtimes allow it
sources: cuda_runtime_api.h on cudaMallocManaged
matrix:
  size: [0, 1]
  api: [runtime, driver]
steps:
  - allocate: data
    allocation: managed
    size: $size
    api: $api
    expect:
      - {when: {size: 1}, pointer: set}
      - status: cudaErrorInvalidValue
        known:
          when: {api: runtime, runtime: "> 11.0"}
          pointer: "null"
          note: a size of 0 is documented as InvalidValue
