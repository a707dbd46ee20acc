title: The cost of getting 32 MiB of pinned memory and giving it back
about: "`pinspec doctor` compares cudaHostAlloc with registering new huge pages, and with registering a buffer in use."
matrix:
  way: [host_alloc, huge_pages, in_use]
steps:
  - {allocate: used, allocation: malloc, size: 32MiB, when: &used {way: in_use}}
  - {write: used, when: *used}
  - measure:
      - {allocate: new, allocation: host_alloc, size: 32MiB, when: {way: host_alloc}}
      - {allocate: new, allocation: huge_pages, size: 32MiB, when: &huge {way: huge_pages}}
      - {register: new, when: *huge}
      - {unregister: new, when: *huge}
      - {free: new, when: {way: "!= in_use"}}
      - {register: used, when: *used}
      - {unregister: used, when: *used}
    bytes: 32MiB
    repeat: 1
    processes: 1
    time_cap: 20ms
