import type { RuleFamily } from "../rule.js";

export const serverRules: RuleFamily = { title: "The trtllm-serve disaggregated file", rules: [] };
