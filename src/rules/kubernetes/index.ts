import type { RuleFamily } from "../rule.js";

export const kubernetesRules: RuleFamily = { title: "Dynamo on Kubernetes", rules: [] };
