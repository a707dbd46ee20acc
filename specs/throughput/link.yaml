title: The link between host and GPU, by copy engine and by kernel
about: These are the nine host figures of nvbandwidth. With traffic both ways, the rate is that of one direction.
symptoms:
  - what host-to-device and device-to-host bandwidth should I expect
  - how do my numbers compare with nvbandwidth or bandwidthTest
matrix:
  mover: [engine, kernel]
  traffic: [one_way, both_ways]
  from: [host_alloc, device]
  include:
    - {from: host_alloc, to: device}
    - {from: device, to: host_alloc}
    # Smaller buffers stay in the CPU's cache, and so overstate the rates of a loaded host, in nvbandwidth too.
    - {size: 128MiB}
    # Small enough to stay in the CPU's cache, as nvbandwidth's data does in this test.
    - {mover: kernel, traffic: both_ways, size: 4MiB}
    - {mover: kernel, traffic: latency, from: host_alloc, to: device, size: 2MiB}
buffers:
  source: {allocation: $from, size: $size}
  target: {allocation: $to, size: $size, when: {traffic: "!= latency"}}
  other_source: {allocation: $to, size: $size, when: &both {traffic: both_ways}}
  other_target: {allocation: $from, size: $size, when: *both}
steps:
  - create_stream: work
  - create_stream: other
  - measure:
      - {copy: source, to: target, stream: work, when: {mover: engine}}
      - {launch: copy, buffer: [source, target], when: {mover: kernel, traffic: one_way}}
      - launch: copy_both
        buffer: [source, target, other_source, other_target]
        passes: 32
        when: {mover: kernel, <<: *both}
      - {launch: chase, buffer: source, when: {traffic: latency}}
    against: {copy: other_source, to: other_target, stream: other, when: {mover: engine, <<: *both}}
    processes: 1
