# Three clean SGLang jobs from one base.
base:
  name: demo-sglang
  model: { path: demo-model, container: "lmsysorg/sglang:v0.5.10", precision: fp8 }
  resources:
    gpu_type: gb200
    gpus_per_node: 4
    prefill_nodes: 1
    prefill_workers: 1
    decode_nodes: 1
    decode_workers: 1
  backend:
    type: sglang
    sglang_config:
      prefill: &worker
        disaggregation-transfer-backend: nixl
        tp-size: 4
        page-size: 64
        context-length: 5632
      decode: *worker
  benchmark: { type: sa-bench, isl: 4096, osl: 1024, concurrencies: "8" }

override_busy:
  benchmark: { concurrencies: "64x128" }

zip_override_wide:
  resources:
    decode_nodes: [2, 4]
    decode_workers: [2, 4]
