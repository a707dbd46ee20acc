title: A stream that is not ready leaves no error pending
basis: observed
steps:
  - create_stream: work
  - hold: work
  - {query: work, expect: {status: cudaErrorNotReady, blocks: false}}
  - {get_last_error: , expect: cudaSuccess}
  - release:
  - synchronize: work
  - {query: work, expect: cudaSuccess}
