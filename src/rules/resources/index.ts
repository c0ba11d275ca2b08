import type { RuleFamily } from "../rule.js";
import { gpuCountMismatch } from "./gpu-count-mismatch.js";
import { idleGpus } from "./idle-gpus.js";
import { idleNodes } from "./idle-nodes.js";
import { workerPlacement } from "./worker-placement.js";

export const resourcesRules: RuleFamily = {
  title: "GPUs and nodes",
  rules: [gpuCountMismatch, workerPlacement, idleGpus, idleNodes],
};
