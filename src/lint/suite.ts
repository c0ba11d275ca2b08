import type { LintedFile } from "./lint.js";
import type { RuleRunner } from "./run-rules.js";
import type { Workspace } from "./workspace.js";

/** Whether a folder walk should look at a file that is not YAML. */
export function isSuiteFileName(_name: string): boolean {
  return false;
}

/** Runs the suite rules once for each suite that the files belong to. Returns notes for the summary. */
export function checkSuites(_files: readonly LintedFile[], _workspace: Workspace, _runner: RuleRunner): string[] {
  return [];
}
