import { describe, expect, test } from "vitest";
import { aggregatedFile, perfSanityFile, recipeFile, serveFile, workerFiles, workers } from "../support/configs.js";
import { findingsOf, fixFiles, lintFiles, severitiesOf, verdictsOf } from "../support/lint.js";

const transfer = (keys, others = {}) => ({ cache_transceiver_config: keys, ...others });
const plain = (backend) => transfer({ backend, transceiver_runtime: undefined });
const on = (version) => ({ target: version && `trtllm@${version}` });
const NIXL_JSON = '{"kv_connector":"NixlConnector","kv_role":"kv_both"}';

describe("missing-transceiver", () => {
  const RULE = "missing-transceiver";

  test("tells a missing block from a missing backend", () => {
    const files = workerFiles({ prefill: transfer(undefined), decode: transfer({ backend: undefined }) });
    expect(verdictsOf(RULE, files)).toEqual([
      "error: cache_transceiver_config has no backend",
      "error: prefill has no cache_transceiver_config",
    ]);
  });

  test("copies the peer's block", () => {
    const fixed = fixFiles(perfSanityFile({ decode: transfer(undefined) }), { unsafe: true });
    expect(lintFiles(fixed).findings).toEqual([]);
  });

  test.each([
    ["a file without a peer", { "decode.yaml": "enable_attention_dp: true" }],
    [
      "a routing-only file",
      "backend: pytorch\ncontext_servers: { urls: ['a:1'], max_batch_size: 4 }\ngeneration_servers: { urls: ['a:2'] }",
    ],
    [
      "a role with no instances",
      serveFile({ prefill: transfer(undefined) }, { context_servers: { num_instances: 0, urls: undefined } }),
    ],
    [
      "a misspelt block",
      workerFiles({ decode: transfer(undefined, { cache_tranceiver_config: { backend: "NIXL" } }) }),
    ],
    ["an aggregated server", aggregatedFile()],
  ])("is silent on %s", (_, files) => {
    expect(findingsOf(RULE, files)).toEqual([]);
  });

  test("serves vLLM", () => {
    const roles = { prefill: { "kv-transfer-config": NIXL_JSON }, decode: { "tensor-parallel-size": 4 } };
    expect(severitiesOf(RULE, recipeFile("vllm", roles, { backend: { connector: null } }))).toEqual(["error"]);
    expect(severitiesOf(RULE, recipeFile("vllm", roles))).toEqual([]);
  });
});

describe("backend-mismatch", () => {
  const RULE = "backend-mismatch";

  test.each([
    ["UCX", "NIXL", ["error"]],
    ["DEFAULT", "UCX", ["warning"]],
    ["DEFAULT", "NIXL", ["info"]],
    ["UCX", "UCX", []],
    ["DEFAULT", "DEFAULT", []],
    ["${BACKEND}", "UCX", []],
  ])("%s against %s", (prefill, decode, expected) => {
    expect(severitiesOf(RULE, workerFiles({ prefill: plain(prefill), decode: plain(decode) }))).toEqual(expected);
  });

  test("DEFAULT follows the file's variables", () => {
    const environment = { ctx_worker_env_var: "TRTLLM_USE_UCX_KVCACHE=1" };
    const against = (backend) => perfSanityFile({ prefill: plain("DEFAULT"), decode: plain(backend) }, { environment });
    expect(severitiesOf(RULE, against("UCX"))).toEqual([]);
    expect(severitiesOf(RULE, against("NIXL"))).toEqual(["error"]);
  });

  test("SGLang's absent backend is mooncake", () => {
    const sglang = (backend) =>
      recipeFile("sglang", { prefill: { "disaggregation-transfer-backend": backend }, decode: {} });
    expect(verdictsOf(RULE, sglang("nixl"))).toEqual([
      "error: disaggregation-transfer-backend is nixl on prefill, but mooncake (the default) on decode",
    ]);
    expect(verdictsOf(RULE, sglang("mooncake"))).toEqual([]);
    expect(verdictsOf(RULE, sglang("fake"))).toEqual([]);
  });
});

describe("runtime-mismatch", () => {
  test.each([
    ["CPP", "PYTHON", undefined, ["error"]],
    [null, "PYTHON", undefined, ["error"]],
    [null, "CPP", undefined, []],
    ["auto", "PYTHON", undefined, ["warning"]],
    [undefined, "PYTHON", "1.3.0rc19", ["error"]],
    [undefined, "PYTHON", "1.3.0rc24", ["warning"]],
    [undefined, "PYTHON", "1.4", []],
    [undefined, undefined, "1.3.0rc24", []],
    ["${RUNTIME}", "PYTHON", undefined, []],
  ])("%s against %s on %s", (prefill, decode, version, expected) => {
    const side = (runtime) => transfer({ backend: "DEFAULT", transceiver_runtime: runtime });
    const files = workerFiles({ prefill: side(prefill), decode: side(decode) });
    expect(severitiesOf("runtime-mismatch", files, on(version))).toEqual(expected);
  });
});

describe("runtime-conflict", () => {
  const RULE = "runtime-conflict";
  const manager = (isV2) => ({ kv_cache_config: { use_kv_cache_manager_v2: isV2 } });
  const cpp = { backend: "UCX", transceiver_runtime: "CPP" };

  test.each([
    ["UCX with PYTHON", transfer({ backend: "UCX" }), undefined, ["error"]],
    ["plain UCX", plain("UCX"), undefined, []],
    ["plain UCX", plain("UCX"), "1.3.0rc24", []],
    ["plain UCX", plain("UCX"), "1.3.0rc27", ["warning"]],
    ["plain UCX", plain("UCX"), "1.4", ["error"]],
    ["DEFAULT with PYTHON", transfer({ backend: "DEFAULT" }), "1.4", []],
    ["CPP", transfer(cpp), "1.3.0rc27", []],
    ["CPP with the default manager", transfer(cpp), "1.4", ["error"]],
    ["CPP with manager V1", transfer(cpp, manager(false)), "1.4", []],
    ["CPP with manager V2", transfer(cpp, manager(true)), undefined, ["error"]],
    ["CPP with manager auto", transfer(cpp, manager("auto")), "1.4", []],
    ["PYTHON with manager V1", manager(false), "1.3.0rc27", []],
    ["PYTHON with manager V1", manager(false), "1.4", ["warning"]],
    ["PYTHON without a time-out", transfer({ kv_transfer_timeout_ms: null }), "1.4", ["error"]],
    ["PYTHON without a time-out", transfer({ kv_transfer_timeout_ms: null }), "1.3.0rc7", []],
  ])("%s, case %#", (_, decode, version, expected) => {
    expect(severitiesOf(RULE, workerFiles({ decode }), on(version))).toEqual(expected);
  });

  test("generation_first needs the Python runtime", () => {
    const style = { schedule_style: "generation_first" };
    expect(severitiesOf(RULE, serveFile({ both: transfer(cpp) }, style))).toEqual(["error", "error"]);
    expect(severitiesOf(RULE, perfSanityFile({ both: transfer(cpp) }, { server_config_extra: style }))).toHaveLength(2);
    expect(severitiesOf(RULE, serveFile({}, style))).toEqual([]);
  });

  test("the upgrade moves both workers, and names the image to raise", () => {
    const image = "nvidia/ai-dynamo/tensorrtllm-runtime:0.8.1";
    const recipe = recipeFile("trtllm", workers({ both: plain("UCX") }), { model: { container: image } });
    expect(fixFiles(recipe, on("1.4"))).toEqual({});
    const fixed = fixFiles(recipe, { ...on("1.4"), unsafe: true });
    expect(fixed["config.yaml"].match(/backend: NIXL\n +transceiver_runtime: PYTHON/g)).toHaveLength(2);
    const { findings, notes } = lintFiles(fixed, on("1.4"));
    expect(findings).toEqual([]);
    expect(notes.join()).toContain(`${image} (1.2.0rc6.post1): 1 file`);
  });

  test("one file of a pair is not migrated alone", () => {
    const files = workerFiles({ both: plain("UCX") });
    expect(fixFiles(files, { ...on("1.4"), unsafe: true, paths: ["decode.yaml"] })).toEqual({});
    expect(Object.keys(fixFiles(files, { ...on("1.4"), unsafe: true }))).toHaveLength(2);
  });

  test("a migration that would add an error is withheld", () => {
    const both = transfer({ backend: "UCX", transceiver_runtime: undefined, kv_transfer_timeout_ms: null });
    expect(fixFiles(perfSanityFile({ both }), { ...on("1.4"), unsafe: true })).toEqual({});
  });
});

describe("transfer-buffer", () => {
  test.each([
    ["CPP", 5500, ["error"]],
    ["PYTHON", 5500, []],
    ["auto", 5500, ["warning"]],
    ["CPP", 512, ["warning"]],
    ["PYTHON", 512, ["info"]],
    ["CPP", 1024, []],
    ["CPP", 0, []],
  ])("%s with %s tokens, for prompts of 1024", (transceiver_runtime, max_tokens_in_buffer, expected) => {
    const config = perfSanityFile({ decode: transfer({ transceiver_runtime, max_tokens_in_buffer }) });
    expect(severitiesOf("transfer-buffer", config)).toEqual(expected);
  });
});

describe("pipelined-transfer", () => {
  const RULE = "pipelined-transfer";
  const pipelined = transfer({ enable_pipelined_transfer: true }, { enable_chunked_prefill: true });
  const first = { schedule_style: "generation_first" };

  test("is silent when all is in place, or a flag may set the schedule", () => {
    expect(findingsOf(RULE, serveFile({ both: pipelined }, first))).toEqual([]);
    expect(findingsOf(RULE, serveFile({ both: pipelined }))).toEqual([]);
  });

  test.each([
    [{ pipeline_parallel_size: 2 }, "pipeline_parallel_size: 1"],
    [{ max_beam_width: 2 }, "max_beam_width: 1"],
    [{ enable_chunked_prefill: false }, "enable_chunked_prefill: true"],
    [transfer({ transceiver_runtime: "CPP" }), "transceiver_runtime: PYTHON"],
    [{ kv_cache_config: { block_reuse_config: { policy: "per_request" } } }, "policy: all_reusable"],
  ])("needs %j changed", (prefill, needed) => {
    expect(findingsOf(RULE, serveFile({ both: pipelined, prefill }, first))).toMatchObject([
      { severity: "error", message: expect.stringContaining(needed) },
    ]);
  });

  test("warns about the peer", () => {
    const files = serveFile({ prefill: pipelined, decode: { context_parallel_size: 2 } }, first);
    expect(severitiesOf(RULE, files)).toEqual(["warning"]);
  });
});

test.each([
  [{ agent_bounce_params: { chunk: "1" } }, ["error"]],
  [{ agent_bounce_params: { chunk: "1" }, kv_cache_bounce_size_mb: 64 }, []],
  [{ kv_cache_bounce_size_mb: 64, transceiver_runtime: "CPP" }, ["warning"]],
  [{ kv_cache_bounce_size_mb: 64, agent_bounce_buffer_enable: true }, ["warning"]],
])("bounce-buffer: %j on decode", (keys, expected) => {
  expect(severitiesOf("bounce-buffer", workerFiles({ decode: transfer(keys) }))).toEqual(expected);
});

test("unused-transceiver speaks of aggregated servers only", () => {
  expect(severitiesOf("unused-transceiver", aggregatedFile(transfer({ backend: "NIXL" })))).toEqual(["warning"]);
  expect(severitiesOf("unused-transceiver", "cache_transceiver_config: { backend: UCX }")).toEqual([]);
});
