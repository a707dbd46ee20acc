title: What a pageable copy, a pinned copy and the pinning itself take
about: The report works out from these after how many uploads pinning a buffer pays.
matrix:
  size: [64KiB, 2MiB, 32MiB]
  work: [pageable_copy, pinned_copy, register_and_unregister]
buffers:
  host: {allocation: malloc, size: $size}
  device: {allocation: device, size: $size}
steps:
  - write: host
  - {register: host, when: {work: pinned_copy}}
  - measure:
      - {copy: host, to: device, when: {work: "!= register_and_unregister"}}
      - {register: host, when: {work: register_and_unregister}}
      - {unregister: host, when: {work: register_and_unregister}}
    clock: host
    repeat: 1
