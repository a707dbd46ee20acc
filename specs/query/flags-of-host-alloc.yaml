title: cudaHostGetFlags is documented to give back the flags of the allocation, but adds and drops some
about: >-
  Under unified addressing it always adds the mapped flag. Small allocations share a block, and lose the
  portable flag.
sources:
  - cuda_runtime_api.h on cudaHostGetFlags
  - cuda.h on cuMemHostGetFlags
  - https://github.com/lupinemachines/lupine/issues/437
requires: {cudaDevAttrUnifiedAddressing: 1}
matrix:
  flags: [default, portable, mapped, portable+mapped, write_combined, mapped+write_combined]
  size: [4KiB, 4MiB]
  api: [runtime, driver]
buffers:
  data: {allocation: host_alloc, size: $size, flags: $flags, api: $api}
  inside: {of: data, offset: 1}
steps:
  - host_flags: inside
    api: $api
    expect:
      flags: $flags
      known:
        - {flags: $flags+mapped, note: &why documented to give the flags that were specified}
        - {when: {flags: [portable, portable+mapped], size: 4KiB}, flags: mapped, note: *why}
