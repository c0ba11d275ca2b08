import type { RuleFamily } from "../rule.js";
import { nixlRequiresRuntime } from "./nixl-requires-runtime.js";

export const transportRules: RuleFamily = { title: "KV cache transport", rules: [nixlRequiresRuntime] };
