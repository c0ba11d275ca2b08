import type { RuleFamily } from "../rule.js";

export const flagsRules: RuleFamily = { title: "SGLang and vLLM flags", rules: [] };
