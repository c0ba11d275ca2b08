import type { RuleFamily } from "../rule.js";
import { malformedIgnore } from "./malformed-ignore.js";
import { unusedIgnore } from "./unused-ignore.js";

/** These have no check of their own: they judge what the other rules found, so `lint/ignores.ts` reports them. */
export const ignoresRules: RuleFamily = { title: "Ignore comments", rules: [unusedIgnore, malformedIgnore] };
