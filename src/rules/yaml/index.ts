import type { RuleFamily } from "../rule.js";
import { blankValue } from "./blank-value.js";
import { duplicateKey } from "./duplicate-key.js";
import { inputLimit } from "./input-limit.js";
import { noneAsText } from "./none-as-text.js";
import { sexagesimalTime } from "./sexagesimal-time.js";
import { unindentedBlock } from "./unindented-block.js";
import { yamlSyntax } from "./yaml-syntax.js";

export const yamlRules: RuleFamily = {
  title: "YAML",
  rules: [yamlSyntax, duplicateKey, blankValue, unindentedBlock, noneAsText, sexagesimalTime, inputLimit],
};
