title: cudaHostGetFlags gives back the flags of the allocation
about: Under unified addressing it always adds the mapped flag, and it drops the portable one.
sources:
  - cuda_runtime_api.h on cudaHostGetFlags
  - cuda.h on cuMemHostGetFlags
  - https://github.com/lupinemachines/lupine/issues/437
requires: {cudaDevAttrUnifiedAddressing: 1}
matrix:
  flags: [default, portable, mapped, portable+mapped, write_combined, mapped+write_combined]
  api: [runtime, driver]
buffers:
  data: {allocation: host_alloc, size: 4MiB, flags: $flags, api: $api}
  inside: {of: data, offset: 4097}
steps:
  - host_flags: inside
    api: $api
    expect:
      flags: $flags
      known:
        - {when: {flags: write_combined}, flags: mapped+write_combined, note: &why documented to give the flags that were specified}
        - {when: {flags: [default, portable, portable+mapped]}, flags: mapped, note: *why}
