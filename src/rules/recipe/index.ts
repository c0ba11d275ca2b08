import type { RuleFamily } from "../rule.js";
import { bootstrapPort } from "./bootstrap-port.js";
import { droppedFlag } from "./dropped-flag.js";
import { ignoredOverride } from "./ignored-override.js";
import { incompleteBenchmark } from "./incomplete-benchmark.js";
import { invalidOverride } from "./invalid-override.js";
import { recipeConflict } from "./recipe-conflict.js";
import { recipeTopology } from "./recipe-topology.js";
import { roleConfig } from "./role-config.js";
import { shadowedEnv } from "./shadowed-env.js";
import { sweepParameter } from "./sweep-parameter.js";
import { zipNull } from "./zip-null.js";

export const recipeRules: RuleFamily = {
  title: "srt-slurm recipes",
  rules: [
    invalidOverride,
    ignoredOverride,
    zipNull,
    sweepParameter,
    recipeTopology,
    recipeConflict,
    incompleteBenchmark,
    roleConfig,
    shadowedEnv,
    droppedFlag,
    bootstrapPort,
  ],
};
