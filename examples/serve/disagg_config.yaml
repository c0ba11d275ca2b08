# A clean routing-only file for `trtllm-serve disaggregated`.
hostname: localhost
port: 8000
context_servers:
  num_instances: 1
  urls: ["prefill-0:8001"]
generation_servers:
  num_instances: 2
  urls: ["decode-0:8002", "decode-1:8002"]
  router:
    type: load_balancing
