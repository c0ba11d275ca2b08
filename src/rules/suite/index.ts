import type { RuleFamily } from "../rule.js";

export const suiteRules: RuleFamily = { title: "The perf-sanity suite", rules: [] };
