import { basename } from "node:path";
import { variableIn } from "../../model/environment.js";
import { child, itemsAt, scalarAt } from "../../yaml/tree.js";
import { lengthsClaimOf } from "../deployment/name-claims.js";
import { perfExample } from "../examples.js";
import type { Rule } from "../rule.js";
import { consumerOf, entryFor, isPerfConfig } from "./consumer.js";
import { CONFIGS, DEMO_HEAD } from "./example.js";

const HARNESS = "TensorRT-LLM `tests/integration/defs/perf/test_perf_sanity.py`";
/** Names round: 8k1k also stands for 7386 and 922 tokens. */
const TOLERANCE = 0.15;

export const datasetMismatch: Rule = {
  id: "dataset-mismatch",
  severity: "warning",
  summary: "A dataset's name gives other lengths than the config",
  explanation: `
    When the perf harness finds the dataset, it does not pass the config's lengths to the client: the dataset
    decides. Results are still filed under the config's lengths. The rule compares them with a word such as
    \`8k1k\` in the dataset's file name, and allows ${TOLERANCE * 100}% for rounding.`,
  evidence: [`${HARNESS}, \`_to_default_benchmark_cmd\``],
  get example() {
    const withDataset = (shape: string) =>
      perfExample(`benchmark: { input_length: 1024, output_length: 1024, dataset_file: demo-${shape}.json }`);
    return { bad: withDataset("8k1k"), good: withDataset("1k1k") };
  },

  deployment(deployment, { report }) {
    if (!isPerfConfig(deployment) || deployment.launch?.flag("benchmark.use_nv_sa_benchmark")?.value) return;
    for (const { dataset, inputLength, outputLength } of deployment.workloads) {
      if (!dataset || !inputLength?.entry || !outputLength?.entry) continue;
      const claim = basename(dataset.value).toLowerCase().split(/[-_.]/).map(lengthsClaimOf).find(Boolean);
      if (claim?.kind !== "lengths") continue;
      const isNear = (named: number, length: number): boolean => Math.abs(named - length) <= named * TOLERANCE;
      const differs = [
        ...(isNear(claim.input, inputLength.value) ? [] : [inputLength]),
        ...(isNear(claim.output, outputLength.value) ? [] : [outputLength]),
      ];
      if (differs.length === 0) continue;
      report({
        at: dataset.at,
        message: `the dataset is named ${claim.token}, but the config's lengths are ${inputLength.value} and ${outputLength.value}`,
        help: "The dataset sets the lengths, and the result is filed under the config's. Use the dataset for this shape.",
        related: differs.map(({ at, name }) => ({ at, message: name })),
      });
    }
  },
};

const FORCE = "TLLM_SPEC_DECODE_FORCE_NUM_ACCEPTED_TOKENS";

export const unforcedAcceptance: Rule = {
  id: "unforced-acceptance",
  severity: "error",
  summary: "A speculative perf-sanity config does not fix the number of accepted draft tokens",
  explanation: `
    How many draft tokens are accepted depends on the prompts and the model, and moves the throughput with it.
    \`${FORCE}\` fixes the number, so that a change in the result is a change in speed. Leaving it out
    is info. With the \`agentx\` client it is an error: that client reports no acceptance, and the harness fails a
    test that has neither. Only CI's configs are checked.`,
  evidence: [`${HARNESS}, \`check_test_failure\``],
  get example() {
    const draft = "speculative_config: { decoding_type: MTP, max_draft_len: 1 }";
    const withHead = (head: string) => ({
      [`${CONFIGS}/disaggregated/demo.yaml`]: perfExample(DEMO_HEAD + head, { ctx: draft, gen: draft }),
    });
    return { bad: withHead(""), good: withHead(`\nenvironment: { worker_env_var: ${FORCE}=1 }`) };
  },

  deployment(deployment, { report }) {
    const { workers, launch } = deployment;
    if (consumerOf(deployment) !== "ci") return;
    const draft = workers.find(({ role }) => role !== "prefill")?.options.written("speculative_config");
    const forced = workers.flatMap(({ environment }) => variableIn(environment, FORCE) ?? []);
    if (!draft) return;
    const clients = [child(launch?.map, "benchmark"), ...itemsAt(entryFor(deployment), "client_configs")];
    const agent = clients.map((client) => scalarAt(client, "benchmark_client")).find((one) => one?.text === "agentx");
    // The harness cuts the number to an integer, and takes 0 for unset.
    if (forced.some(({ value }) => !agent || !(Number(value) < 1))) return;
    const where = deployment.layout === "aggregated" ? "server_env_var" : "worker_env_var";
    report({
      at: draft.entry ?? draft.at,
      severity: agent ? "error" : "info",
      message: `speculative decoding is on, but ${FORCE} is ${forced.length > 0 ? "below 1" : "not set"}`,
      help: `${agent ? "An agentx test then fails after its whole run." : "The result then varies with the acceptance rate."} Set it in ${where}.`,
      related: agent ? [{ at: agent, message: "the client" }] : [],
    });
  },
};
