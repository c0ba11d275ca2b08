import type { Parsed } from "../../yaml/tree.js";
import type { Rule, RuleContext } from "../rule.js";

/** Hooks that run a check on the file itself, and on the YAML that it embeds or refers to. */
export function onEveryText(check: (parsed: Parsed, context: RuleContext) => void): Pick<Rule, "file" | "deployment"> {
  return {
    file: ({ parsed }, context) => check(parsed, context),
    deployment({ included }, context) {
      for (const parsed of included) check(parsed, context);
    },
  };
}
