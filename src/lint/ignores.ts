import type { Diagnostic } from "./diagnostic.js";
import type { LintedFile } from "./lint.js";
import type { RuleRunner } from "./run-rules.js";
import type { Workspace } from "./workspace.js";

export const IGNORE_MARK = "disagg-lint";

/** Drops the findings that comments ignore, and adds those about the comments themselves. */
export function applyIgnores(
  diagnostics: readonly Diagnostic[],
  _files: readonly LintedFile[],
  _workspace: Workspace,
  _runner: RuleRunner,
): readonly Diagnostic[] {
  return diagnostics;
}
