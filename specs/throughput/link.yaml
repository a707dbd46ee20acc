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
  chain: {allocation: $from, size: 2MiB, when: {traffic: latency}}
  source: {allocation: $from, size: 32MiB, when: &copying {traffic: "!= latency"}}
  target: {allocation: $to, size: 32MiB, when: *copying}
  other_source: {allocation: $to, size: 32MiB, when: &both {traffic: both_ways}}
  other_target: {allocation: $from, size: 32MiB, when: *both}
steps:
  - create_stream: work
  - create_stream: other
  - measure:
      - {copy: source, to: target, stream: work, when: {mover: engine}}
      - {launch: copy, buffer: [source, target], when: {mover: kernel, traffic: one_way}}
      - launch: copy_both
        buffer: [source, target, other_source, other_target]
        # A thread for each 16 bytes keeps either direction from running ahead of the other.
        grid: 2 * 32Mi / 16 / 1024
        block: 1024
        when: {mover: kernel, <<: *both}
      - {launch: chase, buffer: chain, when: {traffic: latency}}
    against: {copy: other_source, to: other_target, stream: other, when: {mover: engine, <<: *both}}
    processes: 1
    time_cap: 15ms
