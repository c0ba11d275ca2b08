import type { RuleFamily } from "../rule.js";
import { sharedBaseline, unknownModel, unlistedConfig } from "./config-names.js";
import { genOnlyConcurrency, genOnlyMetric } from "./gen-only.js";
import { harnessConfig } from "./harness-config.js";
import { invalidStage } from "./invalid-stage.js";
import { launcherLimit } from "./launcher-limit.js";
import { datasetMismatch, unforcedAcceptance } from "./measurement.js";
import { shardCount } from "./shard-count.js";
import { slurmBenchmark } from "./slurm-benchmark.js";
import { stageMismatch } from "./stage-mismatch.js";
import { invalidTestList, testTimeout } from "./test-list.js";
import { unknownTest } from "./unknown-test.js";
import { unselectedTests } from "./unselected-tests.js";
import { duplicateWaiver, fixedBugWaiver, invalidWaiver, waiverWithoutBug } from "./waiver-lines.js";
import { deadWaiver, waiverScope } from "./waiver-targets.js";

export const suiteRules: RuleFamily = {
  title: "The perf-sanity suite",
  rules: [
    unknownTest,
    invalidTestList,
    testTimeout,
    unlistedConfig,
    stageMismatch,
    shardCount,
    invalidStage,
    unselectedTests,
    launcherLimit,
    genOnlyMetric,
    genOnlyConcurrency,
    invalidWaiver,
    duplicateWaiver,
    deadWaiver,
    waiverScope,
    waiverWithoutBug,
    fixedBugWaiver,
    harnessConfig,
    unknownModel,
    sharedBaseline,
    datasetMismatch,
    unforcedAcceptance,
    slurmBenchmark,
  ],
};
