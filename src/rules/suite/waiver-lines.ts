import { groupBy } from "../../common/group.js";
import { bugsIn } from "../../model/suite/bugs.js";
import type { Waiver } from "../../model/suite/suite.js";
import { offsetAt, positionAt } from "../../yaml/position.js";
import type { ProposedFix, Rule } from "../rule.js";
import { listOf } from "../wording.js";
import { DEMO_ID, suiteExample, WAIVES } from "./example.js";

export const DEMO_WAIVER = `${DEMO_ID} SKIP (https://nvbugs/1234567)`;
const PARSER = "TensorRT-LLM `tests/integration/defs/test_list_parser.py`, `parse_test_list_lines`";

export function removal({ line: { source, start } }: Waiver, safe: boolean): ProposedFix {
  const { line } = positionAt(source, start);
  const edits = [{ source, start: offsetAt(source, line, 1), end: offsetAt(source, line + 1, 1), text: "" }];
  return { description: "Remove the waiver", safe, edits };
}

export const invalidWaiver: Rule = {
  id: "invalid-waiver",
  severity: "error",
  summary: "A line of `waives.txt` cannot be parsed, or waives nothing",
  explanation: `
    A waiver is \`[full:SCOPE/]ID SKIP (REASON)\`; \`XFAIL\` and \`UNSTABLE\` may stand for \`SKIP\`. A reason
    without parentheses makes the parser raise in every stage. So does a \`#\` inside it, which starts a comment.
    A line without a marker parses but waives nothing, which is a warning. Lines with Mako code are not read.`,
  evidence: [PARSER],
  example: { bad: { [WAIVES]: `${DEMO_ID} SKIP https://nvbugs/1234567` }, good: { [WAIVES]: DEMO_WAIVER } },

  suite(suite, { report }) {
    for (const { fault } of suite.waivers() ?? []) {
      if (fault) report({ ...fault, severity: fault.isFatal ? "error" : "warning" });
    }
  },
};

export const duplicateWaiver: Rule = {
  id: "duplicate-waiver",
  severity: "warning",
  summary: "A test is waived twice",
  explanation: `
    When the bug is fixed, one line is removed and the other keeps the test off. The same id twice in one scope is
    a warning, and upstream's own check refuses it. A scoped waiver beside one that holds everywhere is info, since
    it may be meant to outlive the other.

    The fix removes a line that repeats another word for word.`,
  evidence: [PARSER, "TensorRT-LLM `scripts/check_test_list.py`, `check_waive_duplicates`"],
  example: { bad: { [WAIVES]: `${DEMO_WAIVER}\n${DEMO_WAIVER}` }, good: { [WAIVES]: DEMO_WAIVER } },
  fixable: true,

  suite(suite, { report }) {
    const sound = suite.waivers()?.filter(({ fault }) => !fault) ?? [];
    for (const [id, waivers] of groupBy(sound, (waiver) => waiver.id)) {
      const byScope = groupBy(waivers, ({ scope }) => scope?.name);
      const everywhere = byScope.get(undefined)?.[0];
      const name = waivers[0].perf?.param ?? id;
      for (const [scope, [first, ...repeats]] of byScope) {
        for (const [index, repeat] of repeats.entries()) {
          // Upstream takes the last line, so only one that equals its forerunner can go unnoticed.
          const before = repeats[index - 1] ?? first;
          const isSame = repeat.marker === before.marker && repeat.reason?.text === before.reason?.text;
          report({
            at: repeat.at,
            message: `${name} is waived twice${scope === undefined ? "" : ` for ${scope}`}`,
            help: "Removing one line will leave the test off. Keep one, and give it all the reasons.",
            related: [{ at: first.at, message: "first waived here" }],
            fix: isSame ? removal(repeat, true) : undefined,
          });
        }
        if (scope === undefined || !everywhere) continue;
        report({
          at: first.at,
          severity: "info",
          message: `${name} is waived for ${scope}, and also everywhere`,
          help: "The scoped line adds nothing for now. Remove it, unless it is to outlive the other.",
          related: [{ at: everywhere.at, message: "waived everywhere" }],
        });
      }
    }
  },
};

export const waiverWithoutBug: Rule = {
  id: "waiver-without-bug",
  severity: "warning",
  summary: "A perf-sanity waiver cites no bug",
  explanation: `
    A waiver is removed when its bug is closed, so one without a bug stays for ever. A link, a bug number of five
    digits or more, and a key such as \`TRTLLM-123\` all count. Waivers of other suites are not checked.`,
  evidence: ["TensorRT-LLM `tests/integration/test_lists/waives.txt`, where each perf-sanity waiver links its bug"],
  example: { bad: { [WAIVES]: `${DEMO_ID} SKIP (flaky)` }, good: { [WAIVES]: DEMO_WAIVER } },

  suite(suite, { report }) {
    for (const { perf, fault, marker, reason, at } of suite.waivers() ?? []) {
      if (!perf || fault || marker === "TIMEOUT") continue;
      if (reason && (/https?:\/\/\S/.test(reason.text) || bugsIn(reason.text).length > 0)) continue;
      report({
        at: reason?.at ?? at,
        message: `the waiver of ${perf.param} cites no bug`,
        help: `Nothing will say when the test can run again. Write ${marker} (BUG LINK).`,
      });
    }
  },
};

export const fixedBugWaiver: Rule = {
  id: "fixed-bug-waiver",
  severity: "warning",
  summary: "A waiver cites only bugs that are fixed",
  explanation: `
    The rule needs a list of fixed bugs, which \`suite.fixed-bugs\` in the settings names: one number, key or link
    at the start of each line. It reads the waivers of all suites. A waiver that also cites an open bug is left alone.

    The fix removes the waiver. It is unsafe, since the test then runs again.`,
  evidence: [PARSER, "TensorRT-LLM `tests/integration/test_lists/waives.txt`"],
  get example() {
    const withFixed = (bug: string) =>
      suiteExample(
        { waives: DEMO_WAIVER },
        { ".disagg-lint.yaml": "suite: { fixed-bugs: fixed-bugs.txt }", "fixed-bugs.txt": bug },
      );
    return { bad: withFixed("1234567"), good: withFixed("7654321") };
  },
  fixable: true,

  suite(suite, { report }) {
    const fixed = suite.fixedBugs();
    if (!fixed) return;
    for (const waiver of suite.waivers() ?? []) {
      const { reason, perf, id } = waiver;
      const bugs = [...new Set(reason ? bugsIn(reason.text) : [])];
      const places = bugs.flatMap((bug) => fixed.get(bug) ?? []);
      if (!reason || bugs.length === 0 || places.length < bugs.length) continue;
      report({
        at: reason.at,
        message: `${perf?.param ?? id} is waived for ${listOf(bugs, "and")}, which ${bugs.length > 1 ? "are" : "is"} fixed`,
        help: "The test stays off for no reason. Remove the waiver, or cite the bug that is still open.",
        related: places.map((at) => ({ at, message: "listed as fixed" })),
        fix: removal(waiver, false),
      });
    }
  },
};
