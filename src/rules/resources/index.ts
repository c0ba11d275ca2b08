import type { RuleFamily } from "../rule.js";

export const resourcesRules: RuleFamily = { title: "GPUs and nodes", rules: [] };
