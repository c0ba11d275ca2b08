import { groupBy } from "../../common/group.js";
import { knowsAllListings, type Listing, listingsOf } from "../../model/suite/listings.js";
import { configOf, resolvePerfId } from "../../model/suite/resolve.js";
import { configsOf, type Suite } from "../../model/suite/suite.js";
import { idOf, perfIdOf } from "../../model/suite/test-id.js";
import { isHole } from "../../schema/convert.js";
import { closest } from "../../schema/spelling.js";
import { itemsAt, scalarAt } from "../../yaml/tree.js";
import type { Rule } from "../rule.js";
import { CONFIGS, demoConfig, suiteExample } from "./example.js";

const HARNESS = "TensorRT-LLM `tests/integration/defs/perf/test_perf_sanity.py`";

export const unlistedConfig: Rule = {
  id: "unlisted-config",
  severity: "info",
  summary: "No list runs a perf-sanity config",
  explanation: `
    A config runs in CI only if an active line of a test-db or QA list names it. Upstream keeps some unlisted
    files on purpose, to run by hand, so this is info.`,
  evidence: ["NVIDIA/TensorRT-LLM#16355 takes tests off the lists and keeps their configs"],
  get example() {
    return { bad: suiteExample({}, { [`${CONFIGS}/disaggregated/spare.yaml`]: demoConfig() }), good: suiteExample({}) };
  },

  suite(suite, { report }) {
    if (!knowsAllListings(suite)) return;
    const listed = new Set(listingsOf(suite).map(({ perf }) => configOf(suite, perf)));
    const unlisted = configsOf(suite).filter((config) => suite.isAsked(config.path) && !listed.has(config));
    if (unlisted.length === 0) return;
    const ofQa = new Set([...(suite.qaIds() ?? [])].map((id) => configOf(suite, perfIdOf(id))));
    for (const config of unlisted.filter((one) => !ofQa.has(one))) {
      report({
        at: config.start(),
        message: `no list runs ${config.stem}.yaml`,
        help: "CI never runs it, so a change to it is not tested. Add its test id to a list, if that is not meant.",
      });
    }
  },
};

export const unknownModel: Rule = {
  id: "unknown-model",
  severity: "warning",
  summary: "A perf-sanity config's `model_name` is not in the harness's table of models",
  explanation: `
    The harness finds the checkpoint by looking \`model_name\` up in \`MODEL_PATH_DICT\`. For any other name it
    serves the bare name as a model id. The table is read as text from \`tests/integration/defs/perf\`; the rule is
    silent if it is not there, or is computed. A name with a slash is taken for a model id that is meant as one.`,
  evidence: [`${HARNESS}, \`get_model_dir\``],
  get example() {
    const withModel = (name: string) =>
      suiteExample(
        {},
        { "tests/integration/defs/perf/_model_paths.py": `MODEL_PATH_DICT = {\n    "${name}": "Demo-8B",\n}` },
      );
    return { bad: withModel("demo8b"), good: withModel("demo") };
  },

  suite(suite, { report }) {
    for (const config of configsOf(suite).filter(({ path }) => suite.isAsked(path))) {
      const known = suite.modelNames();
      const root = known && config.deployments()[0]?.launch?.map;
      if (!known || !root) continue;
      const shared = scalarAt(root, "metadata", "model_name");
      const servers = itemsAt(root, "server_configs").map((server) => scalarAt(server, "model_name") ?? shared);
      for (const name of new Set(config.kind === "aggregated" ? servers : [shared])) {
        if (!name || known.has(name.text) || name.text.includes("/") || isHole(name)) continue;
        const meant = closest(name.text, known);
        report({
          at: name,
          message: `model_name ${name.text} is not a key of MODEL_PATH_DICT`,
          help: `The harness then serves the bare name as a model id. ${meant ? `Did you mean ${meant}?` : "Add the model to that table."}`,
        });
      }
    }
  },
};

/** The names that a listed server's results are stored under, each with the GPUs and the size of its block. */
function casesOf(listing: Listing, suite: Suite) {
  const test = resolvePerfId(suite, listing.perf);
  if (test.kind !== "resolved") return [];
  const gpu = listing.block.condition.flatMap((one) => (one.key === "gpu" && one.kind !== "range" ? one.values : []));
  return test.deployments.flatMap(({ name, at, workloads, placement }) =>
    workloads.flatMap(({ name: client }) => {
      if (!client) return [];
      const result = `${name}-${client.value}`;
      // One node and several are stored apart.
      const key = `${result} ${gpu.join().toLowerCase()} ${(placement?.nodes ?? 1) > 1}`;
      return { key, result, at, config: test.config, listing };
    }),
  );
}

export const sharedBaseline: Rule = {
  id: "shared-baseline",
  severity: "warning",
  summary: "Two aggregated configs store their results under one name",
  explanation: `
    An aggregated result is stored under the names of its server and its client, without the file's. If two files
    have both alike, and the lists upload them from the same GPU, each is judged against a history of the two.`,
  evidence: [`${HARNESS}, \`upload_test_results_to_database\``],
  get example() {
    const file = (name: string): string =>
      `metadata: { model_name: demo }\nserver_configs:\n- name: ${name}\n  client_configs: [{ name: small }]`;
    const withSecond = (name: string) =>
      suiteExample(
        { tests: [idOf("aggr_upload-one-main"), idOf(`aggr_upload-two-${name}`)] },
        { [`${CONFIGS}/aggregated/one.yaml`]: file("main"), [`${CONFIGS}/aggregated/two.yaml`]: file(name) },
      );
    return { bad: withSecond("main"), good: withSecond("other") };
  },

  suite(suite, { report }) {
    const uploads = listingsOf(suite).filter(({ perf }) => perf.name?.server && perf.name.head === "aggr_upload-");
    for (const namesakes of groupBy(uploads, ({ perf }) => perf.name?.server).values()) {
      if (new Set(namesakes.map(({ perf }) => perf.name?.stem)).size < 2) continue;
      const cases = namesakes.flatMap((listing) => casesOf(listing, suite));
      for (const [first, ...rest] of groupBy(cases, ({ key }) => key).values()) {
        for (const { at, result, listing } of rest.filter(({ config }) => config !== first.config)) {
          report({
            at,
            message: `results are stored as ${result}, and so are those of ${first.config.stem}.yaml`,
            help: "The two then share one baseline, which hides or invents regressions. Rename one server.",
            related: [
              { at: first.at, message: "the same name" },
              ...[first.listing, listing].map(({ test }) => ({ at: test.at, message: "listed here" })),
            ],
          });
        }
      }
    }
  },
};
