import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { project } from "../support/cli.js";
import { aggregatedFile, merge, PAIR_FORMATS, perfSanityFile, recipeFile, workers, yaml } from "../support/configs.js";

function changes(old, next, ...flags) {
  const { changes: found } = project({ "old/a.yaml": old, "new/a.yaml": next }).json([
    "diff",
    "old/a.yaml",
    "new/a.yaml",
    ...flags,
  ]);
  return found.map(({ roles, deployments, key, old: a, new: b }) =>
    `${[...deployments, ...roles].join()} ${key}: ${JSON.stringify(a)} > ${JSON.stringify(b)}`.trim(),
  );
}
const withVariables = (worker_env_var, others) => perfSanityFile({}, { environment: { worker_env_var, ...others } });

describe.each(Object.entries(PAIR_FORMATS))("in %s", (_, build) => {
  const config = (sides) => Object.values(build(sides)).at(-1);

  test("one option is one change, with its role", () => {
    expect(changes(config(), config({ decode: { max_batch_size: 64 } }))).toEqual([
      expect.stringMatching(/^(decode|worker) max_batch_size: 32 > 64$/),
    ]);
  });

  test("a default written out, or a quoted number, is none", () => {
    const both = {
      max_batch_size: "32",
      enable_chunked_prefill: false,
      kv_cache_config: { tokens_per_block: 32 },
      cuda_graph_config: {},
    };
    expect(changes(config(), config({ both }))).toEqual([]);
  });
});

test("key order, style and anchors are no difference", () => {
  const config = parse(withVariables("A=1 B=2"));
  const reordered = Object.fromEntries(
    Object.entries(merge(config, { environment: { worker_env_var: "B=2  A=1" } })).reverse(),
  );
  reordered.benchmark.concurrency_list = 16;
  reordered.profiling = { nsys_on: false };
  expect(changes(withVariables("A=1 B=2"), JSON.stringify(reordered))).toEqual([]);
});

test("environment strings are compared variable by variable", () => {
  expect(changes(withVariables("A=1"), withVariables("A=1 B=2"))).toEqual(['prefill,decode env.B: null > "2"']);
  expect(changes(withVariables("A=1"), withVariables("A=1", { gen_worker_env_var: "A=2" }))).toEqual([
    'decode env.A: "1" > "2"',
  ]);
  expect(
    changes(withVariables("A=1"), withVariables("", { ctx_worker_env_var: "A=1", gen_worker_env_var: "A=1" })),
  ).toEqual([]);
  expect(changes(withVariables("A=$X"), withVariables("A=$Y"))).toHaveLength(1);
});

test("a block that is switched on or off is one change", () => {
  const decode = { speculative_config: { decoding_type: "MTP", max_draft_len: 1 } };
  expect(changes(perfSanityFile(), perfSanityFile({ decode }))).toHaveLength(1);
  expect(changes(perfSanityFile(), perfSanityFile({ decode: { cuda_graph_config: null } }))).toEqual([
    "decode cuda_graph_config: {} > null",
  ]);
});

test("another image brings other defaults", () => {
  const sides = workers({ both: { cache_transceiver_config: { transceiver_runtime: undefined } } });
  const on = (version) =>
    recipeFile("trtllm", sides, { model: { container: `nvidia/tensorrt-llm/release:${version}` } });
  expect(changes(on("1.3.0rc19"), on("1.4.0rc2"))).toContain(
    'decode cache_transceiver_config.transceiver_runtime: null > "PYTHON"',
  );
});

test("flags are compared whatever their spelling, and JSON flags key by key", () => {
  const sglang = (decode) => recipeFile("sglang", { prefill: {}, decode });
  expect(changes(sglang({ "tp-size": 4, "enable-dp-attention": false }), sglang({ tensor_parallel_size: 4 }))).toEqual(
    [],
  );
  const vllm = (json) => recipeFile("vllm", { prefill: {}, decode: { "kv-transfer-config": json } });
  expect(
    changes(vllm('{"kv_connector":"A","kv_role":"kv_both"}'), vllm('{ "kv_role": "kv_both", "kv_connector": "B" }')),
  ).toEqual(['decode kv-transfer-config.kv_connector: "A" > "B"']);
});

test("servers and jobs are matched by name", () => {
  const file = parse(aggregatedFile());
  const [server] = file.server_configs;
  const servers = (...list) => yaml({ ...file, server_configs: list.map((keys) => merge(server, keys)) });
  expect(
    changes(
      servers({ name: "a" }, { name: "b" }),
      servers({ name: "c" }, { name: "b", max_batch_size: 8 }, { name: "a" }),
    ),
  ).toEqual(["b,aggregated max_batch_size: 32 > 8", 'deployment c: null > "present"']);
  const many = (gpus_per_node) =>
    yaml({
      ...file,
      hardware: { gpus_per_node },
      server_configs: Array.from({ length: 1000 }, (_, i) => merge(server, { name: `s${i}` })),
    });
  expect(changes(many(4), many(8))).toEqual(["hardware.gpus_per_node: 4 > 8"]);
  const jobs = (isl) =>
    yaml({
      base: parse(recipeFile("trtllm", workers(), { benchmark: { isl } })),
      override_a: { benchmark: { osl: 8 } },
      override_b: { benchmark: { osl: 9 } },
    });
  expect(changes(jobs(1), jobs(2))).toEqual(["benchmark.isl: 1 > 2"]);
});

test("it exits 1 on a difference beyond --max-changes, and reads REF:path", () => {
  const folder = project({ "a/b.yaml": withVariables("A=1") });
  folder.commit();
  const status = (...flags) => folder.run(["diff", "HEAD:a/b.yaml", "b.yaml", ...flags], { cwd: "a" }).status;
  expect(status()).toBe(0);
  folder.write("a/b.yaml", withVariables("A=2 B=1"));
  expect([status(), status("--max-changes", "1"), status("--max-changes", "2")]).toEqual([1, 1, 0]);
  expect(folder.run(["diff", "HEAD:./b.yaml", "b.yaml"], { cwd: "a" }).stdout).toMatch(/env\.A +1 +-> +2\n/);
});

test.each([
  [["a.yaml"], "diff takes two"],
  [["a.yaml", "broken.yaml"], "broken.yaml:1:"],
  [["a.yaml", "other.yaml"], "--dialect"],
  [["HEAD:gone.yaml", "a.yaml"], "HEAD has no such file"],
  [["nope:a.yaml", "a.yaml"], "git does not know nope"],
])("diff %j says what is wrong", (operands, hint) => {
  const folder = project({ "a.yaml": perfSanityFile(), "broken.yaml": "a: b: c", "other.yaml": "a: 1" });
  folder.commit();
  expect(folder.run(["diff", ...operands])).toMatchObject({ status: 2, stderr: expect.stringContaining(hint) });
});
