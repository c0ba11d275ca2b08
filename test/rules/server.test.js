import { describe, expect, test } from "vitest";
import { perfSanityFile, recipeFile, serveFile, workers } from "../support/configs.js";
import { findingsOf, lintFiles, severitiesOf, verdictsOf } from "../support/lint.js";

const context = (keys) => ({ context_servers: keys });
const generation = (keys) => ({ generation_servers: keys });
const NO_URLS = { ...context({ urls: undefined }), ...generation({ urls: undefined }) };
const CLUSTER = { disagg_cluster: { cluster_uri: "etcd://localhost:2379" } };

describe("inheritance", () => {
  const RULE = "inheritance-conflict";

  test("workers get the top level's options, and a shared fault is reported once", () => {
    const config = `
      cache_transceiver_config: { backend: NIXL }
      context_servers: { urls: ["a:1"] }
      generation_servers: { urls: ["a:2"] }`;
    expect(lintFiles(config).findings).toMatchObject([{ rule: "nixl-requires-runtime", line: 1 }]);
  });

  test("a section may repeat a value, but not change or extend it", () => {
    expect(verdictsOf(RULE, serveFile({}, { max_batch_size: 32 }))).toEqual([]);
    expect(verdictsOf(RULE, serveFile({ decode: { max_batch_size: 8 } }, { max_batch_size: 32 }))).toEqual([
      "error: max_batch_size is 8 in generation_servers, but 32 at the top level",
    ]);
    const cache = (keys) => ({ kv_cache_config: keys });
    expect(
      severitiesOf(RULE, serveFile({ decode: cache({ dtype: "fp8", max_tokens: 9 }) }, cache({ dtype: "fp8" }))),
    ).toEqual(["error"]);
  });

  test("under the test harness the section wins", () => {
    expect(
      severitiesOf(RULE, serveFile({ decode: { max_batch_size: 8 } }, { ...NO_URLS, max_batch_size: 32 })),
    ).toEqual(["info"]);
  });

  test("the server's own keys and the flat memory fraction do not conflict", () => {
    const both = { perf_metrics_max_requests: 5, kv_cache_config: { free_gpu_memory_fraction: 0.2 } };
    const config = serveFile({ both }, { perf_metrics_max_requests: 9, free_gpu_memory_fraction: 0.5 });
    expect(lintFiles(config).findings).toEqual([]);
  });

  test("the flat kv_cache_dtype is the cache's type", () => {
    const config = serveFile({ prefill: { kv_cache_dtype: "fp8" }, decode: { kv_cache_config: { dtype: "nvfp4" } } });
    expect(lintFiles(config).findings).toMatchObject([{ rule: "kv-cache-mismatch", severity: "error" }]);
  });
});

test.each([
  ["two URLs for the default of one instance", context({ num_instances: undefined, urls: ["a:1", "a:2"] }), ["error"]],
  ["a scheme", context({ urls: ["http://a:1"] }), ["error"]],
  ["no port", context({ urls: ["a"] }), ["error"]],
  ["IPv6", context({ urls: ["[::1]:80"] }), ["error"]],
  ["one address twice", context({ num_instances: 2, urls: ["a:1", "a:1"] }), ["warning"]],
  ["urls beside a cluster", { ...CLUSTER, ...generation({ urls: undefined }) }, ["warning"]],
  ["urls on one side only", context({ urls: undefined }), ["info"]],
  ["a mixed worker", generation({ urls: ["localhost:8001"] }), []],
  ["the harness's form", NO_URLS, []],
  ["a generation-only benchmark", context({ num_instances: 0, urls: undefined }), []],
  ["a template hole", context({ urls: ["${CTX_URL}"] }), []],
  ["a misspelt count", context({ num_instances: undefined, num_instance: 2, urls: ["a:1", "a:2"] }), []],
])("server-urls: %s", (_, changes, expected) => {
  expect(severitiesOf("server-urls", serveFile({}, changes))).toEqual(expected);
});

describe("router-block-size", () => {
  const RULE = "router-block-size";
  const both = { kv_cache_config: { tokens_per_block: 64 } };

  test.each([
    ["kv_cache_aware", 32, ["warning"]],
    ["KV_CACHE_AWARE", 48, ["error"]],
    ["kv_cache_aware", 64, []],
    ["kv_cache_aware", undefined, []],
    ["conversation", 32, []],
  ])("%s with %s", (type, tokens_per_block, expected) => {
    expect(severitiesOf(RULE, serveFile({ both }, context({ router: { type, tokens_per_block } })))).toEqual(expected);
  });

  test("is silent where the workers are configured elsewhere", () => {
    expect(findingsOf(RULE, "context_servers: { router: { type: kv_cache_aware, tokens_per_block: 64 } }")).toEqual([]);
  });

  test("serves a perf-sanity file's router", () => {
    const ctx_router_config = { type: "kv_cache_aware", tokens_per_block: 32 };
    expect(severitiesOf(RULE, perfSanityFile({ both }, { ctx_router_config }))).toEqual(["warning"]);
  });
});

test("shared-router sees an alias, and spares round_robin", () => {
  const aliased = (type) => `
    context_servers: { urls: ["a:1"], router: &router { type: ${type} } }
    generation_servers: { urls: ["a:2"], router: *router }`;
  expect(severitiesOf("shared-router", aliased("load_balancing"))).toEqual(["warning"]);
  expect(severitiesOf("shared-router", aliased("round_robin"))).toEqual([]);
});

test.each([
  [{ max_local_prefill_length: 100 }, {}, ["error"]],
  [{ max_local_prefill_length: 100 }, { schedule_style: "generation_first" }, ["warning"]],
  [{}, {}, []],
])("conditional-disagg: %j with %j", (conditional_disagg_config, others, expected) => {
  expect(severitiesOf("conditional-disagg", serveFile({}, { conditional_disagg_config, ...others }))).toEqual(expected);
});

describe("server-options", () => {
  const key = (value) => ({ internal_request_auth_key: value });

  test.each([
    [generation(key("s3cret-a")), ["error"]],
    [{ ...key("s3cret-b"), ...generation(key("s3cret-a")) }, ["error"]],
    [{ ...key("s3cret-a"), ...generation(key("s3cret-a")) }, []],
    [key("s3cret-a"), []],
    [{ conversation_affinity_header_for_subagents: "x-parent" }, ["error"]],
    [{ port: 0 }, []],
    [{ ...NO_URLS, disagg_cluster: { ...CLUSTER.disagg_cluster, heartbeat_interval_sec: 10 } }, ["warning"]],
    [{ ...NO_URLS, ...CLUSTER }, []],
  ])("%j", (changes, expected) => {
    const findings = findingsOf("server-options", serveFile({}, changes));
    expect(findings.map(({ severity }) => severity)).toEqual(expected);
    expect(JSON.stringify(findings)).not.toContain("s3cret");
  });
});

describe("a recipe's trtllm_serve frontend", () => {
  const recipe = (frontend, both = {}) =>
    recipeFile("trtllm", workers({ both }), {
      frontend: { type: "trtllm_serve", enable_multiple_frontends: false, ...frontend },
    });
  const rulesIn = (file) =>
    lintFiles(file, { raw: true })
      .findings.filter(({ severity }) => severity !== "info")
      .map(({ rule }) => rule);
  const blocks = { kv_cache_config: { tokens_per_block: 64 } };
  const router = (tokens_per_block) => ({ type: "kv_cache_aware", tokens_per_block });
  const conditional = { server_config_extra: { conditional_disagg_config: { max_local_prefill_length: 100 } } };

  test.each([
    [{}, []],
    [{ ctx_router: router(64), gen_router: router(64) }, []],
    [{ ctx_router: router(32) }, ["router-block-size"]],
    [{ gen_router: router(48) }, ["router-block-size"]],
    [{ type: "dynamo", ctx_router: router(32) }, []],
    [conditional, ["conditional-disagg"]],
    [{ ...conditional, gen_router: router(64) }, []],
  ])("%j", (frontend, expected) => {
    expect(rulesIn(recipe(frontend, blocks))).toEqual(expected);
  });

  test("pipelined transfer needs its schedule, which a flag may choose", () => {
    const both = { enable_chunked_prefill: true, cache_transceiver_config: { enable_pipelined_transfer: true } };
    const schedule = { schedule_style: "generation_first" };
    expect(findingsOf("pipelined-transfer", recipe({}, both))).toHaveLength(2);
    expect(findingsOf("pipelined-transfer", recipe({ server_config_extra: schedule }, both))).toEqual([]);
    expect(findingsOf("pipelined-transfer", recipe({ args: schedule }, both))).toEqual([]);
  });
});
