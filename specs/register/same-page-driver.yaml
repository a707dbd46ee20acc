title: The driver API also lets disjoint ranges share a page
sources: https://github.com/lupinemachines/lupine/pull/878
basis: observed
matrix:
  alignment: [1, 4KiB]
  distance: [-1, 0, 4KiB]
buffers:
  block: {allocation: malloc, size: 16KiB, alignment: $alignment}
  first: {of: block, size: 100}
  second: {after: first, distance: $distance, size: 100}
steps:
  - {register: first, api: driver}
  - register: second
    api: driver
    expect: {when: {distance: "< 0"}, status: CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED}
  - {unregister: first, api: driver}
  - {unregister: second, api: driver, expect: {when: {distance: "< 0"}, status: CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED}}
