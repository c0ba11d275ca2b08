# A clean vLLM job.
name: demo-vllm
model: { path: demo-model, container: "vllm/vllm-openai:v0.20.1", precision: fp8 }
resources:
  gpu_type: gb200
  gpus_per_node: 4
  prefill_nodes: 1
  prefill_workers: 2
  decode_nodes: 1
  decode_workers: 1
backend:
  type: vllm
  connector: null
  vllm_config:
    prefill:
      kv-transfer-config: '{"kv_connector":"NixlConnector","kv_role":"kv_both"}'
      tensor-parallel-size: 2
      max-model-len: 5632
    decode:
      kv-transfer-config: '{"kv_connector":"NixlConnector","kv_role":"kv_both"}'
      tensor-parallel-size: 4
      max-model-len: 5632
      max-num-seqs: 64
benchmark: { type: sa-bench, isl: 4096, osl: 1024, concurrencies: "64" }
