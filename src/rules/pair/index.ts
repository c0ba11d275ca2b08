import type { RuleFamily } from "../rule.js";

export const pairRules: RuleFamily = { title: "Prefill against decode", rules: [] };
