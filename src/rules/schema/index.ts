import type { RuleFamily } from "../rule.js";
import { blankValue } from "./blank-value.js";
import { deprecatedKey } from "./deprecated-key.js";
import { invalidValue } from "./invalid-value.js";
import { keyTooNew } from "./key-too-new.js";
import { missingKey } from "./missing-key.js";
import { noneAsText } from "./none-as-text.js";
import { removedKey } from "./removed-key.js";
import { unindentedBlock } from "./unindented-block.js";
import { unknownKey } from "./unknown-key.js";

export const schemaRules: RuleFamily = {
  title: "Keys and values",
  rules: [
    unknownKey,
    invalidValue,
    missingKey,
    blankValue,
    unindentedBlock,
    noneAsText,
    removedKey,
    deprecatedKey,
    keyTooNew,
  ],
};
