import { describe, expect, test } from "vitest";
import { aggregatedFile } from "../support/configs.js";
import { findingsOf } from "../support/lint.js";
import * as s from "./support.js";

const { AGGREGATED, brief, CONFIG, config, id } = s;
const one = (text) => [expect.stringContaining(text)];
const changed = (changes, sides) => brief({ [CONFIG]: config(sides, changes) });
const SITE = { slurm: { partition: "batch", account: "team" } };

describe("harness-config", () => {
  test.each([
    [{}, { decode: { moe_config: { load_balancer: null } } }, "moe_config.load_balancer is null"],
    [{}, { prefill: { speculative_config: null } }, "speculative_config is null"],
    [{ server_config_extra: { port: 8000 } }, {}, "sets port"],
    [{ server_config_extra: { num_workers: 2 } }, {}, "sets num_workers to 2"],
    [{ metadata: { model_name: undefined } }, {}, "model_name is not set"],
    [{ accuracy: { enable_accuracy_test: true, tasks: "gsm8k" } }, {}, "needs a map of tasks"],
  ])("%j %j", (changes, sides, message) => {
    expect(changed(changes, sides)).toEqual([expect.stringMatching(`^error harness-config: .*${message}`)]);
  });

  test("allows what the harness allows", () => {
    const changes = {
      server_config_extra: { num_workers: 1 },
      accuracy: { enable_accuracy_test: false, tasks: "gsm8k" },
    };
    expect(changed(changes, { prefill: { cuda_graph_config: null } })).toEqual([]);
  });

  test("never prints the key", () => {
    const findings = s.check({
      [CONFIG]: config({}, { server_config_extra: { internal_request_auth_key: "hunter2" } }),
    });
    expect(findings).toHaveLength(1);
    expect(JSON.stringify(findings)).not.toContain("hunter2");
  });

  test("is milder outside CI's folders, and silent for the Slurm benchmark", () => {
    const outside = (changes) => findingsOf("harness-config", config({ both: { speculative_config: null } }, changes));
    expect(outside({})).toMatchObject([{ severity: "warning" }, { severity: "warning" }]);
    expect([...outside(SITE), ...outside({ metadata: undefined })]).toEqual([]);
  });

  test("wants names that an id can select", () => {
    const file = aggregatedFile({ name: "main" });
    const server = file.slice(file.indexOf("  - name"));
    expect(brief({ [AGGREGATED]: file + server })).toEqual(one("two servers are named main"));
    expect(brief({ [AGGREGATED]: file + server.replace("main", "a,b") })).toEqual(one("has a comma"));
    expect(brief({ [AGGREGATED.replace("_", "-")]: file + server.replace("main", "a-b") })).toEqual(one("has a dash"));
  });
});

test("slurm-benchmark reads only files that are filled in", () => {
  const found = (changes, path = "run.yaml") => findingsOf("slurm-benchmark", { [path]: config({}, changes) });
  const left = { environment: { container_image: "<container_image>" } };
  const client = { benchmark: { mode: "gen_only", use_nv_sa_benchmark: true } };
  expect(found({ ...SITE, ...left })).toMatchObject([{ severity: "warning", path: "environment.container_image" }]);
  expect(found({ ...SITE, ...client })).toMatchObject([{ severity: "error" }]);
  expect(found({ ...SITE, benchmark: { mode: "genonly" } })).toHaveLength(1);
  expect(found({ slurm: { partition: "<partition>", account: "<account>" }, ...left, ...client })).toEqual([]);
  expect(found({ ...SITE, ...left, ...client }, CONFIG)).toEqual([]);
});

test("dataset-mismatch allows for rounding", () => {
  const withDataset = (dataset_file, input_length) => changed({ benchmark: { dataset_file, input_length } });
  expect(withDataset("sets/demo-8k1k-20480.json", 1024)).toEqual(one("the dataset is named 8k1k"));
  expect(withDataset("sets/demo-8k1k-20480.json", 7386)).toEqual([]);
  expect(withDataset("8k1k/sharegpt.json", 1024)).toEqual([]);
});

test("unforced-acceptance is an error only for agentx", () => {
  const draft = { decode: { speculative_config: { decoding_type: "MTP", max_draft_len: 1 } } };
  const agent = { benchmark: { benchmark_client: "agentx", dataset_file: "traces" } };
  const forced = (value) => ({
    environment: { gen_worker_env_var: `TLLM_SPEC_DECODE_FORCE_NUM_ACCEPTED_TOKENS=${value}` },
  });
  expect(changed({}, draft)).toEqual(one("info unforced-acceptance"));
  expect(changed(agent, draft)).toEqual(one("error unforced-acceptance"));
  expect(changed({ ...agent, ...forced(0.5) }, draft)).toEqual(one("is below 1"));
  expect([...changed({ ...agent, ...forced(2.4) }, draft), ...changed(forced(0), draft), ...changed(agent)]).toEqual(
    [],
  );
});

test("unknown-model reads the harness's table", () => {
  const table = (name) => ({
    "tests/integration/defs/perf/_model_paths.py": `MODEL_PATH_DICT = {\n  "${name}": "x",\n}`,
  });
  expect(s.check(table("demo1"), CONFIG)).toMatchObject([{ help: expect.stringContaining("Did you mean demo1?") }]);
  expect(brief(table("demo"))).toEqual([]);
});

test("shared-baseline needs the same client, GPU and an upload", () => {
  const twin = (param, client) => ({
    [AGGREGATED.replace("demo_", "twin_")]: aggregatedFile({ name: "main" }, client),
    [s.SMALL_LIST]: s.smallList([s.SERVER, id(param)]),
  });
  expect(brief(twin("aggr_upload-twin_blackwell-main"), AGGREGATED)).toEqual(one("stored as main-con16"));
  expect(brief(twin("aggr_upload-twin_blackwell-main", { name: "other" }))).toEqual([]);
  expect(brief(twin("aggr-twin_blackwell-main"))).toEqual([]);
});
