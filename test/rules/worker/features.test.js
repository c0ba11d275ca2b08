import { describe, expect, test } from "vitest";
import { yaml } from "../../support/configs.js";
import { findingsOf, fixFiles, lintFiles } from "../../support/lint.js";
import { decodeFile, linesOf, standAlone } from "./support.js";

const only = (text) => (text ? [expect.stringMatching(text)] : []);

describe("speculative-config", () => {
  const mtp = (keys) => ({ decoding_type: "MTP", ...keys });
  const eagle = (keys) => ({ decoding_type: "Eagle3", max_draft_len: 3, speculative_model_dir: "/head", ...keys });
  const both = mtp({ max_draft_len: 3, num_nextn_predict_layers: 2 });
  const tree = { use_dynamic_tree: true, dynamic_tree_max_topK: 2 };

  test.each([
    [mtp({ max_draft_len: 3 }), "1.2.0rc6", "^warning: .* ignores speculative_config.max_draft_len 3"],
    [mtp({ max_draft_len: 1 }), "1.2.0rc6", ""],
    [mtp({ max_draft_len: 3 }), "1.3.0rc20", ""],
    [mtp({ max_draft_len: 3 }), undefined, ""],
    [mtp({ num_nextn_predict_layers: 3 }), "1.4", ""],
    [mtp({ max_draft_len: 3, num_nextn_predict_layers: 3 }), "1.2.0rc6", ""],
    [mtp({}), "1.4", ""],
    [both, "1.2.0rc6", "^warning: speculative_config.max_draft_len 3 and"],
    [both, "1.4", "^warning: speculative_config.num_nextn_predict_layers 2 and"],
    [both, undefined, "^warning: .*two draft lengths"],
    [mtp({ num_nextn_predict_layers: 0 }), undefined, "^error: .*at least 1"],
    [mtp({ max_draft_len: 0 }), "1.4", "^error: .*at least 1"],
    [eagle({}), undefined, ""],
    [eagle({ max_draft_len: undefined }), undefined, "^error: .*but no max_draft_len"],
    [eagle({ max_draft_len: undefined, max_draft_length: 3 }), undefined, ""],
    [eagle({ max_draft_len: undefined, eagle_choices: [[0]] }), undefined, ""],
    [eagle({ speculative_model_dir: undefined }), "1.4", "^error: .*but no speculative_model$"],
    [eagle({ speculative_model_dir: undefined }), "1.1.0", "^error: .*but no speculative_model_dir$"],
    [eagle({ speculative_model_dir: undefined, pytorch_weights_path: "/head" }), "1.1.0", ""],
    [{ decoding_type: "AUTO" }, undefined, ""],
    [eagle({ draft_len_schedule: { 1: 3, 8: 1, 32: 0 } }), "1.4", ""],
    [eagle({ draft_len_schedule: {} }), "1.4", "^error: .*is empty"],
    [eagle({ draft_len_schedule: { 0: 3 } }), "1.4", "^error: .*batch size 0"],
    [eagle({ draft_len_schedule: { 1: 2 } }), "1.4", "^error: .*starts at 2"],
    [eagle({ draft_len_schedule: { 1: 3, 8: 4 } }), "1.4", "^error: .*reaches 4"],
    [eagle({ ...tree, max_total_draft_tokens: 6 }), "1.4", ""],
    [eagle({ ...tree, max_total_draft_tokens: 7 }), "1.4", "^error: .*depth 3 and width 2"],
    [{ decoding_type: "DSpark", max_draft_len: 3, block_size: 5 }, "1.4", "^error: .*block_size 5 differs"],
  ])("%j on %s", (speculative_config, version, text) => {
    expect(linesOf("speculative-config", standAlone({ speculative_config }), version)).toEqual(only(text));
  });

  test("gives an old release the key that it reads", () => {
    const file = (keys) => standAlone({ speculative_config: mtp(keys) });
    expect(fixFiles(file({ max_draft_len: 3 }), { target: "trtllm@1.2.0rc6", unsafe: true })).toEqual({
      "config.yaml": file({ num_nextn_predict_layers: 3 }),
    });
  });
});

describe("expert-load-balancer", () => {
  const file = (load_balancer, sizes = { moe_expert_parallel_size: 4 }) =>
    decodeFile({ ...sizes, moe_config: { load_balancer } });

  test.each([
    [{ num_slots: 288 }, undefined, ""],
    [{ num_slots: 290 }, undefined, "^error: .*290 cannot be split evenly over moe_expert_parallel_size 4"],
    [{ num_slots: 289 }, { moe_tensor_parallel_size: 2 }, "^error: .*over moe_expert_parallel_size 2"],
    [{ num_slots: 0 }, undefined, "^info: "],
    [{ layer_updates_per_iter: 1 }, undefined, "^error: .*has no num_slots"],
    [{ num_slot: 288 }, undefined, ""],
    [{ num_slots: 289 }, {}, "^warning: .*no effect with moe_expert_parallel_size 1 \\(the default\\)"],
    [{ num_slots: 8, mode: "per_layer_dynamic" }, {}, "^error: .*cannot run"],
    [{ num_slots: 4, initial_global_assignments: { 3: [0, 1, 2, 3] } }, undefined, ""],
    [{ num_slots: 4, initial_global_assignments: { 3: [0, 1], 4: [0] } }, undefined, "^error: .*2 slots in layer 3"],
    ["/elsewhere/table.yaml", undefined, ""],
  ])("%j with %j", (balancer, sizes, text) => {
    expect(linesOf("expert-load-balancer", file(balancer, sizes))).toEqual(only(text));
  });

  test("reads a table in a file of its own", () => {
    const files = { "config.yaml": file("tables/ep4.yaml"), "tables/ep4.yaml": yaml({ num_slots: 290 }) };
    expect(findingsOf("expert-load-balancer", files)).toMatchObject([
      { file: "tables/ep4.yaml", related: [{ file: "config.yaml" }] },
    ]);
  });

  test("a flag may give a stand-alone file its expert size", () => {
    const moe_config = { load_balancer: { num_slots: 289 } };
    expect(linesOf("expert-load-balancer", standAlone({ moe_config }))).toEqual([]);
  });
});

describe("kv-cache-value", () => {
  test.each([
    [{ dtype: "float16" }, "1.2.0rc6.post1", "^error: kv_cache_config.dtype is float16"],
    [{ dtype: "bfloat16" }, "1.4", "^error: "],
    [{ dtype: "bf16" }, undefined, "^error: "],
    [{ dtype: "FP8" }, "1.2.0rc6", "^error: .* is FP8"],
    [{ dtype: "FP8" }, "1.3.0rc20", "^warning: "],
    [{ dtype: "FP8" }, "1.4", ""],
    [{ dtype: "FP8" }, undefined, ""],
    [{ dtype: "nvfp4" }, "1.2.0rc6", ""],
    [{ dtype: "auto" }, "1.0.0", ""],
    [{ dtype: "fp8_ds_mla" }, "1.4", ""],
    [{ dtype: "${KV}" }, "1.2.0rc6", ""],
    [{ tokens_per_block: 48 }, undefined, "^error: .*48 is not a power of two"],
    [{ tokens_per_block: 0 }, undefined, "^error: "],
    [{ tokens_per_block: 128 }, undefined, ""],
    [{ free_gpu_memory_fraction: null }, "1.3.0rc26", "^error: .*is null"],
    [{ free_gpu_memory_fraction: null }, "1.3.0rc7", ""],
    [{ free_gpu_memory_fraction: null }, undefined, ""],
    [{ pool_ratio: [0.1, 0.2, 0.7] }, undefined, ""],
    [{ pool_ratio: [0.5, 0.6] }, undefined, "^error: .*adds up to 1.1"],
  ])("%j on %s", (kv_cache_config, version, text) => {
    expect(linesOf("kv-cache-value", standAlone({ kv_cache_config }), version)).toEqual(only(text));
  });

  test("other attention kernels may take any block size", () => {
    const file = standAlone({ attn_backend: "FLASHINFER", kv_cache_config: { tokens_per_block: 48 } });
    expect(linesOf("kv-cache-value", file)).toEqual(only("^warning: "));
  });

  test("a type that the schema refuses is reported once", () => {
    const { findings } = lintFiles(standAlone({ kv_cache_config: { dtype: "bf16" } }), { target: "trtllm@1.4" });
    expect(findings).toHaveLength(1);
  });

  test.each([
    ["float16", "auto"],
    ["fp8_e4m3", "fp8"],
  ])("rewrites %s as %s", (written, meant) => {
    const file = (dtype) => standAlone({ kv_cache_config: { dtype } });
    expect(fixFiles(file(written), { unsafe: true })).toEqual({ "config.yaml": file(meant) });
  });
});

describe("null-block", () => {
  test.each([
    ["attention_dp_config", "1.3.0rc20", "^error: "],
    ["attention_dp_config", "1.4.0rc2", "^warning: "],
    ["attention_dp_config", "1.4.0rc4", ""],
    ["attention_dp_config", undefined, ""],
    ["dwdp_config", "1.3.0rc26", "^error: "],
    ["cuda_graph_config", "1.3.0rc20", ""],
    ["speculative_config", "1.3.0rc20", ""],
  ])("%s on %s", (key, version, text) => {
    expect(linesOf("null-block", standAlone({ [key]: null }), version)).toEqual(only(text));
  });
});

test("an upgrade drops the keys that have no successor, and renames the others", () => {
  const before = standAlone({
    disable_flashinfer_sampling: true,
    kv_cache_config: { dtype: "fp8", onboard_blocks: true },
    speculative_config: { decoding_type: "MTP", num_nextn_predict_layers: 3, mtp_eagle_one_model: true },
  });
  const after = standAlone({
    kv_cache_config: { dtype: "fp8" },
    speculative_config: { decoding_type: "MTP", max_draft_len: 3 },
  });
  expect(fixFiles(before, { target: "trtllm@1.4", unsafe: true })).toEqual({ "config.yaml": after });
});
