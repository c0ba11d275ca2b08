import { basename, dirname } from "node:path";
import { groupBy } from "../../common/group.js";
import { familiesOfList, listingsOf, selectionOf, waiversOfId } from "../../model/suite/listings.js";
import type { ListedTest, Suite, TestList } from "../../model/suite/suite.js";
import { renameKey } from "../../yaml/edit.js";
import type { Report, Rule } from "../rule.js";
import { DEMO_ID, suiteExample } from "./example.js";

function misnamed({ name, contexts, source }: TestList): Report | undefined {
  const [context] = contexts;
  if (!context || contexts.some((other) => other.name === name)) return undefined;
  return {
    at: context.key,
    // A copy elsewhere is not looked up by its name.
    severity: basename(dirname(source.path)) === "test-db" ? "error" : "warning",
    message: `the list calls itself ${context.name}, but its file is named ${name}`,
    help: "A stage uses one name for both, so it finds no tests. Name the key like the file.",
    fix: { description: `Rename the key to ${name}`, safe: false, edits: renameKey(context, name) },
  };
}

/** A test may stand in several blocks, as long as no stage selects it twice. */
function repeatsIn(list: TestList, suite: Suite): Report[] {
  const together: (readonly ListedTest[])[] = [
    ...list.blocks.map(({ tests }) => tests),
    ...familiesOfList(suite, list).map((family) => selectionOf(family, list)),
  ];
  return together
    .flatMap((tests) => [...groupBy(tests, ({ perf }) => perf?.param)])
    .flatMap(([param, [first, ...rest]]) =>
      (param === undefined ? [] : rest).map(({ at }) => ({
        at,
        message: `${param} is listed twice for one stage`,
        help: "The launcher counts lines and pytest counts tests, so their shards disagree. Remove one line.",
        related: [{ at: first.at, message: "first listed here" }],
      })),
    );
}

export const invalidTestList: Rule = {
  id: "invalid-test-list",
  severity: "error",
  summary: "A test-db list has a malformed entry, repeats a test, or is not named like its file",
  explanation: `
    An entry is a test id, then optionally \`TIMEOUT (MINUTES)\` and \`ISOLATION\`. The list's one key must be the
    name of its file, since a stage uses that name for both. A perf-sanity test may stand in several blocks, but no
    stage may select it twice. The ids of other suites are not resolved.`,
  evidence: [
    "TensorRT-LLM `tests/integration/defs/test_list_parser.py`, `parse_test_list_lines`",
    "TensorRT-LLM `scripts/check_test_list.py`, `list_test_db_names`",
  ],
  get example() {
    const withMarker = (marker: string) => suiteExample({ tests: [`${DEMO_ID} ${marker}`] });
    return { bad: withMarker("TIMEOUT 90"), good: withMarker("TIMEOUT (90)") };
  },
  fixable: true,

  suite(suite, { report }) {
    for (const { path, read } of suite.lists()?.values() ?? []) {
      if (!suite.isAsked(path)) continue;
      const list = read();
      const faults = list.blocks.flatMap(({ tests }) => tests.map(({ fault }) => fault));
      for (const found of [misnamed(list), ...faults, ...repeatsIn(list, suite)]) if (found) report(found);
    }
  },
};

const DEFAULT_MINUTES = 60;

export const testTimeout: Rule = {
  id: "test-timeout",
  severity: "warning",
  summary: "A perf-sanity test's recorded duration is above its time limit",
  explanation: `
    A test is killed after its \`TIMEOUT\`, or after ${DEFAULT_MINUTES} minutes without one. If \`.test_durations\`
    records a longer run, it will likely be killed again. Tests that are waived everywhere are left out.`,
  evidence: ["TensorRT-LLM `tests/integration/defs/test_list_parser.py`, `parse_test_list_lines`"],
  get example() {
    const durations = { "tests/integration/defs/.test_durations": `{ "${DEMO_ID}": 4500 }` };
    return { bad: suiteExample({}, durations), good: suiteExample({ tests: [`${DEMO_ID} TIMEOUT (90)`] }, durations) };
  },

  suite(suite, { report }) {
    for (const { test, list, perf } of listingsOf(suite)) {
      const seconds = suite.isAsked(list.source.path) && !test.fault ? suite.durations()?.get(test.id) : undefined;
      const limit = test.timeout?.minutes ?? DEFAULT_MINUTES;
      // To pytest, a limit of 0 is none.
      if (!seconds || limit === 0 || seconds <= limit * 60) continue;
      if (waiversOfId(suite, test.id).some(({ scope, marker }) => !scope && marker === "SKIP")) continue;
      report({
        at: test.timeout?.at ?? test.at,
        message: `${perf.param} is recorded at ${Math.ceil(seconds / 60)} minutes, but its limit is ${limit}${test.timeout ? "" : " (the default)"}`,
        help: "It will likely be killed before it ends. Give it a higher TIMEOUT (MINUTES), or less to do.",
      });
    }
  },
};
