import type { RuleFamily } from "../rule.js";
import { kvCacheMismatch } from "./kv-cache-mismatch.js";
import { modelMismatch } from "./model-mismatch.js";
import { parallelMismatch } from "./parallel-mismatch.js";
import { prefillOverlap } from "./prefill-overlap.js";
import { speculationMismatch } from "./speculation-mismatch.js";
import { unsupportedParallelism } from "./unsupported-parallelism.js";

export const pairRules: RuleFamily = {
  title: "Prefill against decode",
  rules: [
    kvCacheMismatch,
    modelMismatch,
    parallelMismatch,
    unsupportedParallelism,
    speculationMismatch,
    prefillOverlap,
  ],
};
