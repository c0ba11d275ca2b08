import * as s from "../suite/support.js";
import { aggregatedFile, PAIR_FORMATS, workerFiles } from "../support/configs.js";

// One small project for each format that is read. The file at `path` has a finding, or decides about one.

const TYPO = { kv_cache_config: { free_gpu_memory_fration: 0.8 } };
const FAULTS = { decode: { ...TYPO, cache_transceiver_config: { transceiver_runtime: undefined } } };

export const JSON_STAGES = "jenkins/scripts/test_stage_configs.json";
export const SETTINGS = ".disagg-lint.yaml";
export const BASELINE = "baseline.json";

/** Each has a key to rename and, if it holds a pair, one to insert. */
export const CONFIGS = {
  ...Object.fromEntries(
    Object.entries(PAIR_FORMATS).map(([dialect, build]) => {
      const files = build(FAULTS);
      return [dialect, { files, path: Object.keys(files).at(-1) }];
    }),
  ),
  "perf-sanity-aggregated": { files: { "config.yaml": aggregatedFile(TYPO) }, path: "config.yaml" },
};

const stage = { name: s.FAMILY, testDB: s.LIST_NAME, splits: 3, gpuCount: 12, nodeCount: 3 };
const accepted = { file: "decode.yaml", rule: "unknown-key", path: "kv_cache_config.free_gpu_memory_fration" };
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const inSuite = (path, text, others = {}) => ({ files: s.suite({ ...others, [path]: text }), path });

export const YAML_SAMPLES = {
  ...CONFIGS,
  "test-db": inSuite(s.LIST, s.list([s.GEN_ONLY, s.E2E.replace("demo", "deno")])),
  settings: {
    files: { ...workerFiles(FAULTS), [SETTINGS]: "target: trtllm@1.4\nrules:\n  unknown-key: warning\n" },
    path: SETTINGS,
  },
};

export const SAMPLES = {
  ...YAML_SAMPLES,
  waives: inSuite(s.WAIVES, `${s.E2E} ${s.BUG}\n${s.GEN_ONLY.replace("demo", "deno")} ${s.BUG}\n`),
  "Groovy stages": inSuite(s.GROOVY, s.groovy({ sizes: "3, 12, 3" })),
  "JSON stages": inSuite(JSON_STAGES, json({ configs: [stage] }), {
    [s.GROOVY]: "// moved\n",
    [s.SMALL_LIST]: undefined,
    [s.AGGREGATED]: undefined,
  }),
  baseline: {
    files: {
      ...workerFiles(FAULTS),
      [SETTINGS]: `baseline: ${BASELINE}\n`,
      [BASELINE]: json({ version: 1, findings: [{ ...accepted, severity: "error", count: 1 }] }),
    },
    path: BASELINE,
  },
};
