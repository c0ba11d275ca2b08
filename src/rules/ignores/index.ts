import type { RuleFamily } from "../rule.js";

export const ignoresRules: RuleFamily = { title: "Ignore comments", rules: [] };
