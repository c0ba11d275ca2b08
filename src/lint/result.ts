import { relative, sep } from "node:path";
import type { DialectId } from "../model/deployment.js";
import type { Severity } from "../rules/rule.js";
import { positionAt } from "../yaml/position.js";
import type { Diagnostic } from "./diagnostic.js";
import type { Run } from "./lint.js";

export interface RelatedPlace {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

/** Paths are relative to the working directory. Lines and columns count from 1, and the end is exclusive. */
export interface Finding {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly help: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
  /** The YAML path, as in `worker_config.ctx.max_batch_size`. */
  readonly path: string;
  readonly related: readonly RelatedPlace[];
  readonly fix?: { readonly safe: boolean; readonly description: string };
  /** The jobs that it holds for, in a recipe that expands to several. */
  readonly jobs?: readonly string[];
}

/** What `--format json` prints. */
export interface LintResult {
  readonly version: 1;
  /** The files that were recognised. */
  readonly files: readonly { readonly path: string; readonly dialect: DialectId }[];
  readonly findings: readonly Finding[];
  readonly skipped: readonly { readonly path: string; readonly reason: "unrecognised" | "template" | "ignored" }[];
  /** Files that could not be linted. */
  readonly failures: readonly { readonly path: string; readonly message: string }[];
  readonly notes: readonly string[];
}

/** With forward slashes on every system. */
export function displayPath(path: string, from: string): string {
  const shown = path.startsWith(from + sep) ? path.slice(from.length + 1) : relative(from, path);
  return shown.replaceAll(sep, "/") || ".";
}

export function findingOf(diagnostic: Diagnostic, cwd: string): Finding {
  const { rule, severity, message, help, at, path, related, fix, jobs } = diagnostic;
  const end = positionAt(at.source, at.end);
  return {
    rule,
    severity,
    message,
    help,
    file: displayPath(at.source.path, cwd),
    ...positionAt(at.source, at.start),
    endLine: end.line,
    endColumn: end.column,
    path,
    related: related.map((other) => ({
      file: displayPath(other.at.source.path, cwd),
      ...positionAt(other.at.source, other.at.start),
      message: other.message,
    })),
    ...(fix && { fix: { safe: fix.safe, description: fix.description } }),
    ...(jobs.length > 0 && { jobs }),
  };
}

export function resultOf(run: Run, cwd: string): LintResult {
  return {
    version: 1,
    files: run.files.map(({ path, dialect }) => ({ path: displayPath(path, cwd), dialect })),
    findings: run.diagnostics.map((diagnostic) => findingOf(diagnostic, cwd)),
    skipped: run.skipped.map(({ path, reason }) => ({ path: displayPath(path, cwd), reason })),
    failures: run.failures.map(({ path, message }) => ({ path: displayPath(path, cwd), message })),
    notes: run.notes,
  };
}
