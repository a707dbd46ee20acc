title: The link between host and GPU, by copy engine and by kernel
about: These are the nine host figures of nvbandwidth. With traffic both ways, the rate is that of one direction.
matrix:
  mover: [engine, kernel]
  traffic: [one_way, both_ways]
  from: [host_alloc, device]
  include:
    - {from: host_alloc, to: device}
    - {from: device, to: host_alloc}
    - {mover: kernel, traffic: latency, from: host_alloc, to: device}
buffers:
  source: {allocation: $from, size: 32MiB}
  target: {allocation: $to, size: 32MiB}
  other_source: {allocation: $to, size: 32MiB, when: {traffic: both_ways}}
  other_target: {allocation: $from, size: 32MiB, when: {traffic: both_ways}}
  chain: {of: source, size: 2MiB}
steps:
  - create_stream: work
  - create_stream: other
  - measure:
      - {copy: source, to: target, stream: work, when: {mover: engine}}
      - {launch: copy, buffer: [source, target], when: {mover: kernel, traffic: one_way}}
      - {launch: copy_both, buffer: [source, target, other_source, other_target], when: {mover: kernel, traffic: both_ways}}
      - {launch: chase, buffer: chain, when: {traffic: latency}}
    against:
      - {copy: other_source, to: other_target, stream: other, when: {mover: engine, traffic: both_ways}}
    processes: 1
