import { describe, expect, test } from "vitest";
import { aggregatedFile } from "../support/configs.js";
import { fixFiles, lintFiles } from "../support/lint.js";
import * as s from "./support.js";

const { AGGREGATED, brief, CONFIG, check, config, E2E, FAMILY, GEN_ONLY, GROOVY, groovy, id, LIST, SMALL_LIST, STEM } =
  s;
const decode = (options, changes) => ({ [CONFIG]: config({ decode: options }, changes) });
const one = (text) => [expect.stringContaining(text)];

describe("stage-mismatch", () => {
  test.each([CONFIG, LIST, GROOVY])("is one finding, reported for %s", (path) => {
    const findings = check(decode({ tensor_parallel_size: 16 }), path);
    expect(findings).toMatchObject([
      { severity: "error", file: CONFIG, path: "worker_config.gen.tensor_parallel_size" },
    ]);
    expect(findings[0].message).toBe(
      `the config needs 20 GPUs on 5 nodes, but its stage ${FAMILY} has 12 GPUs on 3 nodes`,
    );
    expect(findings[0].related.map(({ file }) => file)).toEqual([GROOVY, LIST, LIST]);
  });

  test("warns of idle nodes, and of another layout of the same size", () => {
    expect(brief(decode({ tensor_parallel_size: 4 }))).toEqual(one("warning stage-mismatch: the config needs 8 GPUs"));
    expect(brief({ [CONFIG]: config({ prefill: { tensor_parallel_size: 1 } }) })).toEqual(one("says CTX1-NODE1-GPU4"));
  });

  test("counts pipeline ranks, but not expert ranks", () => {
    expect(brief(decode({ tensor_parallel_size: 4, pipeline_parallel_size: 2, moe_expert_parallel_size: 4 }))).toEqual(
      [],
    );
  });

  test("asks the list where there are no stages", () => {
    expect(brief({ ...decode({ tensor_parallel_size: 16 }), [GROOVY]: undefined })).toEqual(
      one("is for stages of 12 GPUs"),
    );
  });

  test("leaves prefill out of a run without context", () => {
    const files = { ...decode({}, { benchmark: { mode: "gen_only_no_context" } }) };
    expect(check(files)).toMatchObject([{ message: expect.stringContaining("needs 8 GPUs"), related: [{}, {}] }]);
  });

  test("lets a one-node test use fewer GPUs, but not more", () => {
    expect(brief({ [AGGREGATED]: aggregatedFile({ name: "main", tensor_parallel_size: 2 }) })).toEqual([]);
    expect(brief({ [AGGREGATED]: aggregatedFile({ name: "main", tensor_parallel_size: 16 }) })).toEqual(
      one("needs 16 GPUs, but"),
    );
    expect(brief({ [SMALL_LIST]: s.smallList([id(`aggr-gen_only_no_context-${STEM}`)]) })).toEqual([]);
    expect(brief({ [SMALL_LIST]: s.smallList([E2E]) })).toEqual(
      one("error stage-mismatch: this e2e test is disaggregated"),
    );
  });

  test.each(["${TP}", 0, -1, "many"])("is silent on a size of %s", (size) => {
    expect(brief(decode({ tensor_parallel_size: size }))).toEqual([]);
  });

  test("takes a huge count", () => {
    expect(brief({ [CONFIG]: config({}, { hardware: { num_ctx_servers: 1e9 } }) })).toEqual(one("on 1000000002 nodes"));
  });
});

describe("shard-count", () => {
  test("follows the active lines, and has a fix", () => {
    const files = { [LIST]: s.list([GEN_ONLY, E2E]).replace(`- ${E2E}`, `# - ${E2E}`) };
    expect(brief(files, LIST)).toEqual(one("has 2 shards, but selects 1 test"));
    expect(fixFiles(s.suite(files), { raw: true, unsafe: true })).toEqual({ [GROOVY]: groovy({ sizes: "1, 12, 3" }) });
    expect(brief({ [GROOVY]: groovy({ sizes: "1000000000, 12, 3" }) })).toEqual(one("selects 2 tests"));
  });

  test("counts waived tests, and leaves one-node stages alone", () => {
    expect(brief({ [s.WAIVES]: `${E2E} ${s.BUG}` })).toEqual([]);
    expect(brief({ [SMALL_LIST]: s.smallList([s.SERVER, id(`aggr-ctx_only-${STEM}`)]) })).toEqual([]);
  });

  test("reads the JSON table", () => {
    const configs = [{ name: FAMILY, testDB: s.LIST_NAME, splits: 3, gpuCount: 12, nodeCount: 3 }];
    const files = { [GROOVY]: "// moved", "jenkins/scripts/test_stage_configs.json": JSON.stringify({ configs }) };
    expect(brief({ ...files, [SMALL_LIST]: undefined })).toEqual(one("has 3 shards"));
  });
});

describe("invalid-stage", () => {
  test.each([
    [{ sizes: "2, 16, 3" }, "is named for 12 GPUs, but is given 16"],
    [{ sizes: "2, 12, 4" }, "is named for 3 nodes, but is given 4"],
    [{ listName: `${s.LIST_NAME}x` }, "which does not exist"],
    [{ name: FAMILY.replace("-Post-Merge", "") }, "selects no test"],
    [{ shards: [[1, 1, 2]] }, "no stage runs shard 2"],
    [{ shards: [[1, 0, 1]] }, "runs shard 0 of 1"],
    [
      {
        shards: [
          [1, 1, 2],
          [2, 1, 2],
        ],
      },
      "runs shard 1, not 2",
    ],
    [
      {
        shards: [
          [1, 1, 2],
          [2, 2, 3],
        ],
      },
      "splits its list into 3, but",
    ],
    [
      {
        shards: [
          [1, 1, 2],
          [1, 2, 2],
        ],
      },
      "is defined twice",
    ],
  ])("%j", (parts, message) => {
    expect(brief({ [GROOVY]: groovy(parts) })).toEqual([expect.stringMatching(`^error invalid-stage: .*${message}`)]);
  });

  test("says which clause keeps the stage from its tests", () => {
    expect(check({ [LIST]: s.list([GEN_ONLY, E2E], { gpus: 16 }) }, LIST)).toMatchObject([
      { help: expect.stringContaining("system_gpu_count 12, where the block wants 16") },
    ]);
  });

  test("leaves other stages alone", () => {
    expect(brief({ [GROOVY]: `${groovy()}m = ["A30-4_GPUs-Triton-2": ["a30", "l0_absent", 1, 6, 8]]` })).toEqual([]);
  });

  test("is loud about a file without stages", () => {
    expect(brief({ [GROOVY]: "load 'other.groovy'" })).toEqual(["warning invalid-stage: no stages found in this file"]);
    const { notes } = lintFiles(s.suite({ [GROOVY]: "" }), { raw: true, paths: [CONFIG] });
    expect(notes.join()).toContain(`No stages found in ${GROOVY}`);
  });
});

describe("unselected-tests", () => {
  test("finds a block, and a whole list, without a stage", () => {
    const blocks = [s.block([GEN_ONLY, E2E]), s.block([E2E], { stage: "pre_merge" })];
    expect(brief({ [LIST]: s.listOf(s.LIST_NAME, ...blocks) })).toEqual(one("no stage selects this block"));
    expect(brief({ [GROOVY]: groovy({ shards: [] }) }, GROOVY)).toEqual(one("block of l0_b200_perf_sanity"));
  });

  test("is silent where a computed stage may run the list", () => {
    const computed = 'm += (1..n).collectEntries { i -> ["S-${i}", ["b200", "l0_b200_perf_sanity", i, n, 8]] }';
    expect(brief({ [GROOVY]: groovy({ shards: [] }) + computed })).toEqual([]);
  });
});

describe("launcher-limit", () => {
  test.each(["8 16", [16], 0])("refuses the concurrency %j", (concurrency_list) => {
    expect(brief(decode({}, { benchmark: { concurrency_list } }))).toEqual(one("takes one positive integer"));
  });

  test("allows several on one node", () => {
    const files = {
      ...decode({}, { benchmark: { concurrency_list: "8 16" } }),
      [LIST]: undefined,
      [GROOVY]: undefined,
    };
    expect(brief({ ...files, [SMALL_LIST]: s.smallList([id(`aggr-ctx_only-${STEM}`)]) })).toEqual([]);
  });

  test("warns of nodes that are not filled", () => {
    expect(brief(decode({ tensor_parallel_size: 6 }))).toContain(
      "warning launcher-limit: decode has 6 ranks, which do not fill whole nodes of 4 GPUs",
    );
  });

  test("wants one server and a node size from an aggregated file", () => {
    const multi = (param) => ({ [LIST]: s.list([id(param)]), [SMALL_LIST]: undefined, [GROOVY]: undefined });
    const file = aggregatedFile({ name: "main", tensor_parallel_size: 4, pipeline_parallel_size: 3 });
    expect(brief({ ...multi("aggr-demo_blackwell"), [AGGREGATED]: file })).toEqual(one("runs one server"));
    const bare = file.replace(/hardware:\n.*\n/, "");
    expect(brief({ ...multi("aggr-demo_blackwell-main"), [AGGREGATED]: bare })).toEqual(
      one("gpus_per_node is not set"),
    );
  });
});

describe("gen_only", () => {
  const onlyE2e = { [LIST]: s.list([E2E]), [GROOVY]: groovy({ sizes: "1, 12, 3" }) };
  const withLoad = (load, mode = "e2e") => decode({}, { benchmark: { concurrency_list: String(load), mode } });

  test("needs the iteration log, which e2e does not", () => {
    const silent = decode({ print_iter_log: undefined });
    expect(brief(silent, CONFIG)).toEqual(one("error gen-only-metric"));
    expect(fixFiles(s.suite(silent), { raw: true, unsafe: true })[CONFIG]).toContain("print_iter_log: true");
    expect(brief({ ...silent, ...onlyE2e })).toEqual([]);
    expect(brief(decode({}, { environment: { worker_env_var: "TLLM_LOG_LEVEL=ERROR" } }))).toEqual(
      one("warning gen-only-metric"),
    );
  });

  test("warns above the capacity, where no other rule does", () => {
    expect(brief(withLoad(48))).toEqual(one("waits for 48 requests at once, but decode holds 32"));
    for (const files of [withLoad(32), withLoad(64), withLoad(48, "gen_only"), { ...withLoad(48), ...onlyE2e }]) {
      expect(brief(files)).toEqual([]);
    }
  });

  test("warns where several workers share too few requests", () => {
    const shared = (load) => decode({}, { benchmark: { concurrency_list: load }, hardware: { num_gen_servers: 2 } });
    const ofRule = (files) => brief(files).filter((line) => line.includes("gen-only-concurrency"));
    expect(ofRule(shared(48))).toEqual(one("each of 2 decode workers waits for 32 requests, but they share 48"));
    expect(ofRule(shared(64))).toEqual([]);
  });
});
