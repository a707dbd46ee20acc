title: A pitch above the device's maximum is an error
sources: cuda_runtime_api.h on cudaMemcpy2D
requires: {cudaDevAttrMaxPitch: 2Gi - 1}
matrix:
  pitch: [2GiB - 1, 2GiB]
  height: [1, 2]
buffers:
  data: {allocation: host_alloc, size: 4KiB}
  target: {allocation: device, size: ($height - 1) * 2GiB + 4KiB}
steps:
  - copy_2d: data
    to: target
    width: 256
    height: $height
    to_pitch: $pitch
    expect:
      when: {pitch: 2GiB}
      status: [cudaErrorInvalidPitchValue, cudaErrorInvalidValue]
      known: {when: {height: 1}, status: cudaSuccess, note: documented to return an error whatever the height}
