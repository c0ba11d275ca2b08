import type { Rule } from "../rule.js";

export const malformedIgnore: Rule = {
  id: "malformed-ignore",
  severity: "warning",
  summary: "An ignore comment is misspelt, or gives no reason",
  explanation: `
    The forms are \`# disagg-lint ignore RULE[, RULE] -- reason\` and the same with \`ignore-file\`. A comment with a
    misspelt directive or rule, or with no rule, ignores nothing.

    A comment without a reason still ignores its rules, so that the missing reason is the only finding. Set this
    rule to \`error\` to demand reasons.

    The fix corrects the spelling. It hides findings, so it needs \`--unsafe-fixes\`.`,
  evidence: ["This linter's own ignore comments, described in `docs/settings.md`"],
  example: {
    bad: `
      cache_transceiver_config:
        backend: NIXL  # disagg-lint ignore nixl-requires-runtime`,
    good: `
      cache_transceiver_config:
        backend: NIXL  # disagg-lint ignore nixl-requires-runtime -- tests the default`,
  },
  fixable: true,
};
