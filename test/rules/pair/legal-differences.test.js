import { expect, test } from "vitest";
import { flagsRules } from "../../../src/rules/flags/index.js";
import { pairRules } from "../../../src/rules/pair/index.js";
import { lintFiles } from "../../support/lint.js";
import { CPP, sglang, transfer, trtllm, vllm } from "./support.js";

const only = [...pairRules.rules, ...flagsRules.rules].map(({ id }) => id);

function expectSilence(text) {
  const { files, findings } = lintFiles(text, { only });
  expect(files).toHaveLength(1);
  expect(findings).toEqual([]);
}

test.each([
  { tensor_parallel_size: 16 },
  { moe_expert_parallel_size: 4, moe_config: { backend: "TRTLLM" } },
  { enable_attention_dp: true },
  { pipeline_parallel_size: 2 },
  { max_num_tokens: 64, max_batch_size: 8, cuda_graph_config: { max_batch_size: 8 } },
  { max_seq_len: 9000 },
  { kv_cache_config: { free_gpu_memory_fraction: 0.5, host_cache_size: 1000, enable_block_reuse: false } },
  { scheduler_config: { capacity_scheduler_policy: "MAX_UTILIZATION" } },
  { disable_overlap_scheduler: false, enable_chunked_prefill: true },
  { cache_transceiver_config: { max_tokens_in_buffer: 1024, kv_transfer_timeout_ms: 1000 } },
  { speculative_config: { decoding_type: "NGram", max_draft_len: 4 } },
  { sparse_attention_config: { algorithm: "dsa", indexer_k_dtype: "fp4" } },
  { attn_backend: "FLASHINFER" },
])("TensorRT-LLM, on either side and runtime: %j", (options) => {
  for (const both of [{}, CPP]) {
    expectSilence(trtllm(options, {}, both));
    expectSilence(trtllm({}, options, both));
  }
});

const mtp = (max_draft_len) => ({ speculative_config: { decoding_type: "MTP", max_draft_len } });
const draft = (tokens) => ({ "speculative-config": `{"method": "mtp", "num_speculative_tokens": ${tokens}}` });
const dsa = (index_topk) => ({ sparse_attention_config: { algorithm: "dsa", index_topk } });

test.each([
  ["Helix on decode", trtllm({}, { context_parallel_size: 2, cp_config: { cp_type: "HELIX" } }, CPP)],
  ["MTP on decode only, on Python", trtllm({}, mtp(3))],
  ["draft lengths", trtllm(mtp(1), mtp(3), CPP)],
  ["sparse attention's tuning", trtllm(dsa(1024), dsa(2048))],
  ["SGLang's tensor sizes", sglang({}, { "tp-size": 16 })],
  ["SGLang's prefill pipeline", sglang({ "pp-size": 4 }, {})],
  ["DP attention on one side", sglang({}, { "dp-size": 4, "enable-dp-attention": true })],
  ["SGLang's speculation on decode", sglang({}, { "speculative-algo": "EAGLE" })],
  ["SGLang's lengths", sglang({ "context-length": 2048 }, { "context-length": 9000 })],
  [
    "SGLang's kernels",
    sglang({ "attention-backend": "fa3" }, { "attention-backend": "flashinfer", "moe-runner-backend": "triton" }),
  ],
  ["the radix cache and quantization", sglang({ "disable-radix-cache": true, quantization: "fp8" }, {})],
  ["false switches", sglang({ "disable-radix-cache": false }, { "enable-dp-attention": false })],
  ["vLLM's tensor sizes", vllm({ "tensor-parallel-size": 1 }, {})],
  [
    "producer and consumer",
    vllm(transfer("NixlConnector", { kv_role: "kv_producer" }), transfer("NixlConnector", { kv_role: "kv_consumer" })),
  ],
  [
    "the rest of attention-config",
    vllm({ "attention-config": '{"use_trtllm_attention": true}' }, { "attention-config": "{}" }),
  ],
  ["eager mode and lengths", vllm({ "enforce-eager": true, "max-model-len": "8k" }, { max_model_len: 9000 })],
  ["vLLM's draft lengths", vllm(draft(1), draft(3))],
  ["vLLM's false switches", vllm({ "enforce-eager": false }, { "async-scheduling": false })],
])("%s", (_, text) => expectSilence(text));
