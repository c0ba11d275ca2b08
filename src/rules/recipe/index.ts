import type { RuleFamily } from "../rule.js";

export const recipeRules: RuleFamily = { title: "srt-slurm recipes", rules: [] };
