import { describe, expect, test } from "vitest";
import { merge } from "../support/configs.js";
import { lintFiles } from "../support/lint.js";
import { aggregated, jobsOf, only, problemsOf, recipe, secondLayout, textOf } from "./support.js";

const dialectOf = (file) => lintFiles(textOf(file), { raw: true }).files[0]?.dialect;

describe("recognition", () => {
  test.each(["name", "model", "resources"])("without %s, which is then the one finding", (key) => {
    expect(problemsOf(recipe({ [key]: undefined }))).toEqual(only("missing-key", key));
  });

  test.each([
    ["model", "modle"],
    ["resources", "resource"],
    ["backend", "backned"],
    ["sglang_config", "sglang_confg"],
    ["decode", "decod"],
    ["decode_workers", "decode_worker"],
    ["gpus_per_node", "gpu_per_node"],
  ])("with %s spelt %s, which is then the one finding", (key, slip) => {
    expect(problemsOf(textOf(recipe()).replace(`${key}:`, `${slip}:`))).toEqual(only("unknown-key", slip));
  });

  test("with a syntax error", () => {
    expect(problemsOf(`${textOf(recipe())}frontend: [`)).toEqual(only("yaml-syntax", ""));
  });

  test.each([
    { name: "x", model: { container: "a" }, resources: { cpu: 1 } },
    { name: "x", model: { path: "a" }, resources: { gpu_type: "a100", gpus_per_node: 8 }, backend: { type: "vllm" } },
    { base: { resources: { limits: {} } }, override_prod: { replicas: 2 } },
    { roles: { prefill: {} }, benchmark: { concurrencies: [1] } },
    { apiVersion: "v1", ...recipe() },
    "model: {\nresources:\n  gpu_type: a100",
  ])("not another tool's file: %j", (file) => {
    expect(dialectOf(file)).toBeUndefined();
  });
});

describe("workers", () => {
  const sizesOf = (resources) =>
    jobsOf(recipe({ resources }))[0].workers.map(({ instances, gpus, nodes }) => [instances.value, gpus.value, nodes]);

  test("get the GPUs that are written, else their share of the nodes", () => {
    expect(sizesOf({ gpus_per_prefill: 2, decode_nodes: 4, decode_workers: 2 })).toEqual([
      [1, 2, 1],
      [2, 8, 2],
    ]);
  });

  test("of decode get prefill's size on shared nodes", () => {
    expect(sizesOf({ gpus_per_prefill: 2, decode_nodes: 0 })[1]).toEqual([1, 2, 1]);
  });

  test("run SGLang on its defaults without a backend", () => {
    const { workers } = jobsOf(recipe({ backend: undefined }))[0];
    expect(workers.map(({ engine, options }) => [engine, options.get("tensor-parallel-size").value])).toEqual([
      ["sglang", 1],
      ["sglang", 1],
    ]);
  });

  test("see the top-level environment last", () => {
    const [job] = jobsOf(recipe({ environment: { A: "top" }, backend: { prefill_environment: { A: "own" } } }));
    expect(job.workers[0].environment.map(({ value }) => value)).toEqual(["own", "top"]);
  });

  test("never see a dropped flag, and share the first served name", () => {
    const prefill = { "served-model-name": "a", model_path: "/x" };
    const [job] = jobsOf(recipe({}, { prefill, decode: { "served-model-name": "b" } }));
    expect(job.workers.map(({ options }) => options.get("served-model-name").value)).toEqual(["a", "a"]);
    expect(job.workers[0].options.get("model-path").origin).toBe("unknown");
  });

  test("of the mock engine are not judged", () => {
    expect(problemsOf(recipe({ backend: { type: "mocker", sglang_config: undefined } }))).toEqual([]);
  });

  test("of an aggregated job", () => {
    const [job] = jobsOf(recipe(aggregated()));
    expect([job.layout, ...job.workers.map(({ role }) => role)]).toEqual(["aggregated", "aggregated"]);
  });
});

describe("workloads", () => {
  const benchmark = { type: "sa-bench", isl: 1024, osl: 512, concurrencies: "4x16" };
  const workloadOf = (changes) => jobsOf(recipe({ benchmark: merge(benchmark, changes) }))[0].workloads[0];

  test("count sa-bench's requests", () => {
    expect(workloadOf({})).toMatchObject({ requests: 200, lengths: "nominal", concurrencies: { value: [4, 16] } });
    expect(workloadOf({ concurrencies: ["8"], num_prompts_mult: 2, random_range_ratio: 1 })).toMatchObject({
      requests: 16,
      lengths: "exact",
    });
  });

  test("have no lengths under a custom dataset", () => {
    expect(workloadOf({ dataset_name: "custom", dataset_path: "/d.jsonl" })).toMatchObject({
      inputLength: undefined,
      outputLength: undefined,
      dataset: { value: "/d.jsonl" },
    });
  });

  test("an unregistered benchmark is an error", () => {
    const findings = problemsOf(recipe({ benchmark: { type: "gsm8k-bench" } }));
    expect(findings).toEqual(only("invalid-value", "gsm8k-bench", { severity: "error" }));
  });
});

describe("the layout with roles", () => {
  test.each(["sglang", "vllm", { type: "vllm", connector: "nixl" }])("is clean with the engine %j", (engine) => {
    expect(problemsOf(secondLayout({ engine }))).toEqual([]);
  });

  test("meets the same rules", () => {
    const file = secondLayout({ roles: { decode: { gpus: 2 } } });
    expect(problemsOf(file)).toEqual(only("gpu-count-mismatch", "roles.decode.gpus", { text: "gpus: 2" }));
  });

  test("leaves the node size to the cluster", () => {
    const roles = { decode: { args: { "tensor-parallel-size": 8 } } };
    expect(problemsOf(secondLayout({ roles, resources: { gpus_per_node: undefined } }))).toEqual([]);
  });

  test("colocates decode", () => {
    const half = { gpus: 2, args: { "tensor-parallel-size": 2 } };
    const roles = { prefill: half, decode: { ...half, nodes: "colocate" } };
    expect(problemsOf(secondLayout({ roles }))).toEqual([]);
    expect(problemsOf(secondLayout({ roles: merge(roles, { decode: { workers: 2 } }) }))).toEqual(
      only("worker-placement", "do not fit"),
    );
  });

  test("is not placed where later releases place differently", () => {
    const half = { gpus: 2, args: { "tensor-parallel-size": 2 } };
    const roles = { prefill: half, decode: { ...half, nodes: "colocate" } };
    expect(problemsOf(secondLayout({ roles, resources: { spread_workers: true } }))).toEqual([]);
    const pinned = { prefill: { ...half, nodes: 2, workers: 2, gpu_indices: [0, 2] } };
    expect(problemsOf(secondLayout({ roles: pinned }))).toEqual([]);
  });

  test("takes each role's own engine and image", () => {
    const decode = { engine: "vllm", container: "vllm/vllm-openai:v0.20.1" };
    const [{ workers }] = jobsOf(secondLayout({ engine: undefined, roles: { prefill: { engine: "sglang" }, decode } }));
    expect(workers.map(({ engine, release }) => [engine, release.known?.version])).toEqual([
      ["sglang", undefined],
      ["vllm", "0.20.1"],
    ]);
  });
});
