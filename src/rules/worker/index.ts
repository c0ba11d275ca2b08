import type { RuleFamily } from "../rule.js";

export const workerRules: RuleFamily = { title: "One worker", rules: [] };
