title: Copy rate with an upload and a download at once, counting both
matrix:
  size: [4KiB, 1MiB, 16MiB]
  mover: [engine, kernel]
buffers:
  up: &host {allocation: host_alloc, size: $size}
  down: *host
  arrived: &device {allocation: device, size: $size}
  leaving: *device
steps:
  - create_stream: upward
  - create_stream: downward
  - measure:
      - {copy: up, to: arrived, via: $mover, stream: upward}
      - {copy: leaving, to: down, via: $mover, stream: downward}
