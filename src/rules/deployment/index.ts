import type { RuleFamily } from "../rule.js";

export const deploymentRules: RuleFamily = { title: "Workload, names and environment", rules: [] };
