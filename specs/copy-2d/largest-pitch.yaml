title: A pitch above the device's maximum is an error
about: With one row the pitch is never used, so only the check itself can refuse it.
sources: cuda_runtime_api.h on cudaMemcpy2D
requires: {cudaDevAttrMaxPitch: 2Gi - 1}
matrix:
  pitch: [2GiB - 1, 2GiB]
buffers:
  data: {allocation: host_alloc, size: 4KiB}
  target: {allocation: device, size: 4KiB}
steps:
  - copy_2d: data
    to: target
    width: 256
    height: 1
    to_pitch: $pitch
    expect: {when: {pitch: 2GiB}, status: [cudaErrorInvalidPitchValue, cudaErrorInvalidValue]}
