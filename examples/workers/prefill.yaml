# A pair of stand-alone engine files with one fault: they store the KV cache differently.
tensor_parallel_size: 4
max_num_tokens: 8192
disable_overlap_scheduler: true
kv_cache_config:
  dtype: fp8
cache_transceiver_config:
  backend: NIXL
  transceiver_runtime: PYTHON
