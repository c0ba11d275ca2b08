import { describe, expect, test } from "vitest";
import { merge, recipeFile, workers } from "../support/configs.js";
import { findingsOf } from "../support/lint.js";
import { aggregated, only, problemsOf, recipe, secondLayout, textOf } from "./support.js";

const VLLM = { engine: "vllm" };
const DP = { "tensor-parallel-size": 1, "data-parallel-size": 4 };
const single = (changes, engine = "sglang") => recipe(merge(aggregated(engine), changes), { engine });
const trtllm = (changes) => recipeFile("trtllm", workers(), changes);
const steps = { start_step: 1, stop_step: 5 };
const direct = { type: "vllm", enable_multiple_frontends: false };
const benchmark = { type: "sa-bench", isl: 8, osl: 8, concurrencies: [1] };
const telemetry = { enabled: true, dcgm_exporter: { container_image: "dcgm", port: 9400 } };

describe("recipe-topology", () => {
  test.each([
    [recipe({ resources: { agg_nodes: 1 } }), "resources.agg_nodes is for an aggregated job"],
    [recipe({ resources: { decode_workers: undefined } }), "resources.decode_workers is not set"],
    [recipe({ resources: { prefill_workers: 0 } }), "resources.prefill_workers is 0"],
    [single({ resources: { agg_nodes: undefined } }), "resources.agg_nodes is not set"],
    [single({ resources: { agg_nodes: undefined, agg_workers: undefined } }), "no role"],
    [recipe({ resources: { prefill_nodes: undefined, decode_nodes: undefined } }), "resources.prefill_nodes is not"],
  ])("%#", (file, message) => {
    expect(problemsOf(file)).toEqual(only("recipe-topology", message));
  });

  test.each([
    ["both sides", recipe()],
    ["one aggregated role", single({})],
    ["the layout with roles", secondLayout()],
    ["a count that is a template", recipe({ resources: { decode_workers: "<workers>" } })],
  ])("is silent on %s", (_, file) => {
    expect(findingsOf("recipe-topology", textOf(file))).toEqual([]);
  });
});

describe("recipe-conflict", () => {
  test.each([
    [recipe({ dynamo: { hash: "abc", wheel: "1.2.0" } }), "dynamo.hash and dynamo.wheel"],
    [recipe({ dynamo: { wheel: "ai_dynamo-1.2.0.whl" } }), "must be a version"],
    [recipe({ dynamo: { cargo_patches: ["a = 1"] } }), "needs dynamo.hash"],
    [recipe({ frontend: { type: "trtllm_serve" } }), "needs the trtllm engine"],
    [trtllm({ frontend: { type: "trtllm_serve" } }), "enable_multiple_frontends is true (the default)"],
    [recipe({ frontend: direct }, VLLM), "the job is disaggregated"],
    [single({ frontend: direct, resources: { agg_nodes: 2, agg_workers: 2 } }, "vllm"), "agg_workers is 2"],
    [secondLayout({ frontend: { type: "sglang" } }), "the job is disaggregated"],
    [recipe({ resources: { het_jobs: true } }, VLLM), "sglang only"],
    [single({ resources: { het_jobs: true } }), "nodes on both sides"],
    [recipe({ resources: { het_jobs: true }, frontend: { dedicated_node: true } }), "excludes"],
    [recipe({ benchmark: { client_dedicated_node: true, client_placement: "last_decode" } }), "reserves a node"],
    [recipe({ backend: { mooncake_kv_store: {} } }), "names Mooncake"],
    [recipe({}, { ...VLLM, prefill: DP, decode: { ...DP, headless: true } }), "headless"],
    [trtllm({ profiling: { type: "torch", prefill: steps, decode: steps } }), "TensorRT-LLM"],
    [recipe({ profiling: { type: "nsys", prefill: steps } }), "needs profiling.decode"],
    [single({ profiling: { type: "nsys", prefill: steps } }), "the job is aggregated"],
    [recipe({ profiling: { type: "nsys-time", delay_secs: 1 } }), "duration_secs"],
    [recipe({ telemetry, benchmark: { type: "gpqa" } }), "needs sa-bench"],
    [recipe({ telemetry: { enabled: true }, benchmark }), "dcgm_exporter"],
    [recipe({ telemetry: { ...telemetry, default_frequency: 5 }, benchmark }), "3 seconds"],
    [secondLayout({ resources: { decode_nodes: 1 } }), "cannot be combined with roles"],
  ])("%#: $1", (file, message) => {
    expect(problemsOf(file)).toEqual(only("recipe-conflict", message));
  });

  test.each([
    recipe({ dynamo: { version: "1.2.0", hash: "abc", top_of_tree: false, cargo_patches: ["a = 1"] } }),
    recipe({ frontend: { type: "sglang" }, resources: { het_jobs: true } }),
    secondLayout({ frontend: { type: "sglang-router" } }),
    single({ frontend: direct }, "vllm"),
    trtllm({ frontend: { type: "trtllm_serve", enable_multiple_frontends: false } }),
    recipe({ backend: { mooncake_kv_store: {} } }, { prefill: { disaggregation_transfer_backend: "mooncake" } }),
    recipe({ profiling: { type: "torch", prefill: steps, decode: steps } }),
    recipe({ telemetry, benchmark }),
    recipe({ telemetry: { enabled: true, provider: "scraper", default_frequency: 5 } }),
  ])("silent %#", (file) => {
    expect(problemsOf(file)).toEqual([]);
  });
});

describe("incomplete-benchmark", () => {
  test.each([
    [{ type: "sa-bench", isl: 8 }, "benchmark.osl and benchmark.concurrencies"],
    [{ type: "sa-bench", dataset_name: "custom", concurrencies: [1] }, "benchmark.dataset_path"],
    [{ type: "trace-replay", concurrencies: [1] }, "benchmark.trace_file"],
    [{ type: "custom" }, "benchmark.command"],
    [{ ...benchmark, concurrencies: "4,8" }, "joined by x"],
  ])("%j", (block, message) => {
    expect(problemsOf(recipe({ benchmark: block }))).toEqual(only("incomplete-benchmark", message));
  });

  test("a custom dataset needs no lengths", () => {
    const block = { type: "sa-bench", dataset_name: "custom", dataset_path: "/d", concurrencies: [1] };
    expect(problemsOf(recipe({ benchmark: block }))).toEqual([]);
  });

  test.each([
    ["osl: 8", "osl:", "blank-value"],
    ["concurrencies:", "concurencies:", "unknown-key"],
  ])("leaves %s written as %s to %s", (right, wrong, rule) => {
    expect(problemsOf(textOf(recipe({ benchmark })).replace(right, wrong))).toEqual(only(rule, ""));
  });
});

describe("role-config", () => {
  const blocks = (sglang_config) => ({ backend: { sglang_config } });

  test("workers without settings", () => {
    expect(problemsOf(recipe(blocks({ decode: undefined })))).toEqual(
      only("role-config", "no backend.sglang_config.decode", { severity: "warning", text: "decode_workers: 1" }),
    );
  });

  test("TensorRT-LLM cannot start on several GPUs without them", () => {
    const file = trtllm({ backend: { trtllm_config: { decode: undefined } } });
    expect(findingsOf("role-config", file)).toMatchObject([{ severity: "error" }]);
  });

  test("settings without workers, whose content is not judged", () => {
    const base = recipe(blocks({ aggregated: { "tp-size": "many" } }));
    expect(problemsOf(base)).toEqual(only("role-config", "no aggregated workers"));
    expect(problemsOf({ base, override_a: {} })).toEqual([]);
  });
});

describe("shadowed-env", () => {
  const withValues = (name, own, top) =>
    recipe({ environment: { [name]: top }, backend: { decode_environment: { [name]: own } } });

  test("only for another value", () => {
    expect(problemsOf(withValues("A", "1", "0"))).toEqual(only("shadowed-env", "A is 1 here, but 0"));
    expect(problemsOf(withValues("A", "1", "1"))).toEqual([]);
  });

  test("prints no secret", () => {
    expect(problemsOf(withValues("HF_TOKEN", "one", "two"))).toEqual(only("shadowed-env", "has another value"));
  });
});

describe("dropped-flag", () => {
  const droppedIn = (file) => findingsOf("dropped-flag", textOf(file)).map(({ severity, path }) => [severity, path]);

  test("is info for what the launcher always replaces", () => {
    expect(droppedIn(recipe({}, { prefill: { model_path: "/m" } }))).toEqual([
      ["info", "backend.sglang_config.prefill.model_path"],
    ]);
    expect(
      droppedIn(single({ frontend: direct, backend: { vllm_config: { aggregated: { port: 1 } } } }, "vllm")),
    ).toEqual([["info", "backend.vllm_config.aggregated.port"]]);
  });

  test("knows that per_gpu keeps the recipe's local size", () => {
    const roles = { ...VLLM, decode: { ...DP, "data-parallel-size-local": 4 } };
    expect(droppedIn(recipe({}, roles))).toHaveLength(1);
    expect(droppedIn(recipe({ backend: { dp_launch_mode: "per_gpu" } }, roles))).toEqual([]);
  });

  test("a second served name is one finding", () => {
    const named = (name) => recipe({}, { prefill: { "served-model-name": "a" }, decode: { served_model_name: name } });
    expect(problemsOf(named("b"))).toEqual(only("dropped-flag", "b is lost"));
    expect(droppedIn(named("a"))).toEqual([]);
  });
});

describe("bootstrap-port", () => {
  const withPort = (port, changes, flags) =>
    recipe(
      { frontend: { type: "sglang" }, ...changes },
      { prefill: { "disaggregation-bootstrap-port": port, ...flags } },
    );

  test("fires unless the port is the launcher's own", () => {
    expect(problemsOf(withPort(30001))).toEqual(only("bootstrap-port", "30001"));
    expect(problemsOf(withPort(7200))).toEqual([]);
    expect(problemsOf(withPort(7200, { resources: { prefill_workers: 2 } }, { "tp-size": 2 }))).toEqual(
      only("bootstrap-port", "7200"),
    );
  });

  test("is silent under the Dynamo frontend", () => {
    expect(problemsOf(withPort(30001, { frontend: { type: "dynamo" } }))).toEqual([]);
  });
});
