import type { RuleFamily } from "../rule.js";
import { duplicateKey } from "./duplicate-key.js";
import { inputLimit } from "./input-limit.js";
import { sexagesimalTime } from "./sexagesimal-time.js";
import { yamlSyntax } from "./yaml-syntax.js";

export const yamlRules: RuleFamily = {
  title: "YAML",
  rules: [yamlSyntax, duplicateKey, sexagesimalTime, inputLimit],
};
