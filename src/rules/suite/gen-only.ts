import { profileOf } from "../../model/engines/profile.js";
import { variableIn } from "../../model/environment.js";
import type { Worker } from "../../model/worker.js";
import { setIn } from "../../yaml/edit.js";
import type { Report, Rule } from "../rule.js";
import { countOf } from "../wording.js";
import { demoConfig, suiteExample } from "./example.js";
import { type ListedRun, reportRuns } from "./listed-runs.js";

const LOG_SWITCH = "print_iter_log";
const QUIET_LEVELS = ["warning", "error", "internal_error"];

function decodeOf({ test, deployment }: ListedRun): Worker | undefined {
  return test.mode === "gen_only" ? deployment.workers.find(({ role }) => role === "decode") : undefined;
}

function missingMetric(run: ListedRun): Report | undefined {
  const decode = decodeOf(run);
  if (!decode || run.deployment.launch?.flag("benchmark.only_run_accuracy")?.value) return undefined;
  const { options, environment } = decode;
  const logs = options.flag(LOG_SWITCH);
  if (logs?.value === false) {
    return {
      at: logs.at,
      message: `a gen_only test runs this config, but decode ${logs.entry ? "turns off" : "does not set"} ${LOG_SWITCH}`,
      help: `The test reads its step time from that log, so it fails after the whole run. Set ${LOG_SWITCH}: true.`,
      fix: {
        description: `Set ${LOG_SWITCH}: true`,
        safe: false,
        edits: options.map && setIn(options.map, [LOG_SWITCH], true),
      },
    };
  }
  const level = variableIn(environment, "TLLM_LOG_LEVEL");
  if (!level?.value || !QUIET_LEVELS.includes(level.value.toLowerCase())) return undefined;
  return {
    at: level.at,
    severity: "warning",
    message: `a gen_only test runs this config, but decode has TLLM_LOG_LEVEL=${level.value}`,
    help: "The test reads its step time from lines that are logged at INFO, and fails without them. Set TLLM_LOG_LEVEL=INFO.",
  };
}

export const genOnlyMetric: Rule = {
  id: "gen-only-metric",
  severity: "error",
  summary: "A listed `gen_only` test has a config that does not log its step time",
  explanation: `
    A \`gen_only\` test is judged by the device step time, which it reads from the decode worker's log. Without
    \`print_iter_log: true\` the benchmark runs to its end, and then fails for the missing figure. A log level
    above INFO is a warning. The test id decides the mode, whatever the file's \`benchmark.mode\` says.`,
  evidence: ["TensorRT-LLM `tests/integration/defs/perf/test_perf_sanity.py`, `check_test_failure`"],
  get example() {
    return { bad: suiteExample({ config: demoConfig("", `${LOG_SWITCH}: false`) }), good: suiteExample({}) };
  },
  fixable: true,

  suite: (suite, { report }) => reportRuns(suite, report, (run) => [missingMetric(run)]),
};

function unreachedLoad(run: ListedRun): Report | undefined {
  const decode = decodeOf(run);
  const [workload] = run.deployment.workloads;
  const load = workload?.concurrencies?.value[0];
  const each = decode && profileOf(decode).capacity(decode);
  const servers = decode?.instances?.value ?? 0;
  if (!workload?.concurrencies || !load || !each || each.value < 1 || servers < 1) return undefined;
  const capacity = each.value * servers;
  const { at } = workload.concurrencies;
  const related = [
    { at: each.at, message: `${each.value} at once on ${servers > 1 ? `each of ${servers} workers` : "the worker"}` },
  ];
  if (load > capacity) {
    // concurrency-capacity warns of these already.
    if (workload.generationOnly || load >= 2 * capacity) return undefined;
    return {
      at,
      related,
      message: `a gen_only test waits for ${load} requests at once, but decode holds ${countOf(capacity, "request")}`,
      help: `It hangs on older releases, and runs below the named load on newer ones. Lower the concurrency, or raise ${each.name}.`,
    };
  }
  const awaited = Math.min(load, each.value);
  const hasNoContext = run.deployment.launch?.text("benchmark.mode")?.value.includes("gen_only_no_context");
  if (hasNoContext || load >= awaited * servers) return undefined;
  return {
    at,
    related,
    message: `in a gen_only test each of ${servers} decode workers waits for ${countOf(awaited, "request")}, but they share ${load}`,
    help: `The launcher gives each worker the whole concurrency to wait for, so they may never start. Use a concurrency of ${capacity}, or lower ${each.name}.`,
  };
}

export const genOnlyConcurrency: Rule = {
  id: "gen-only-concurrency",
  severity: "warning",
  summary: "A listed `gen_only` test cannot reach its concurrency",
  explanation: `
    In a \`gen_only\` test each decode worker holds back until it has as many requests as the concurrency, or as it
    can hold. Above the capacity, older releases hang and newer ones run below the named load. With several decode
    workers, each waits for the full figure although they share the requests.

    This rule goes by the test ids in the lists. It leaves out what \`concurrency-capacity\` already warns of.`,
  evidence: [
    "NVIDIA/TensorRT-LLM#13065, #16915 and #16961: `gen_only` runs hung above the capacity",
    "TensorRT-LLM `jenkins/scripts/perf/submit.py`, `main`",
  ],
  get example() {
    const withBatch = (size: number) =>
      suiteExample({
        config: demoConfig("benchmark: { concurrency_list: '48' }", `${LOG_SWITCH}: true; max_batch_size: ${size}`),
      });
    return { bad: withBatch(32), good: withBatch(48) };
  },

  suite: (suite, { report }) => reportRuns(suite, report, (run) => [unreachedLoad(run)]),
};
