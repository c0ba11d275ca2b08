import { dirname } from "node:path";
import type { Diagnostic } from "../lint/diagnostic.js";
import { isInside } from "../lint/file-system.js";
import type { Run } from "../lint/lint.js";
import { displayPath } from "../lint/result.js";
import type { Workspace } from "../lint/workspace.js";
import { countOf } from "../rules/wording.js";
import { positionAt } from "../yaml/position.js";
import type { Span } from "../yaml/tree.js";
import type { ReportOptions } from "./formats.js";
import { printable } from "./text.js";

// What the reports for CI systems share.

const MOST_JOBS = 4;

export function listed({ diagnostics }: Run, { verbose }: ReportOptions): Diagnostic[] {
  return diagnostics.filter(({ severity }) => verbose || severity !== "info");
}

/** A path from the repository's root, wherever the command runs; without a repository, from the working directory. */
export function repositoryPath(path: string, { project, options: { cwd } }: Workspace): string {
  const own = project.repositoryOf(cwd);
  return displayPath(path, own && isInside(own, path) ? own : (project.repositoryOf(dirname(path)) ?? cwd));
}

export interface Region {
  readonly startLine: number;
  readonly startColumn: number;
  readonly endLine: number;
  /** Exclusive. */
  readonly endColumn: number;
}

export function regionOf({ source, start, end }: Span): Region {
  const [from, to] = [positionAt(source, start), positionAt(source, end)];
  return { startLine: from.line, startColumn: from.column, endLine: to.line, endColumn: to.column };
}

export function placeText({ source, start }: Span, workspace: Workspace): string {
  const { line, column } = positionAt(source, start);
  return `${repositoryPath(source.path, workspace)}:${line}:${column}`;
}

export function jobsLine({ jobs }: Diagnostic): string[] {
  const more = jobs.length > MOST_JOBS ? ` and ${jobs.length - MOST_JOBS} more` : "";
  return jobs.length > 0 ? [`In ${countOf(jobs.length, "job")}: ${jobs.slice(0, MOST_JOBS).join(", ")}${more}.`] : [];
}

/** A whole finding as printable lines, for a format that has no fields for its parts. */
export function linesOf(diagnostic: Diagnostic, workspace: Workspace): string[] {
  const { at, message, help, related, fix } = diagnostic;
  return [
    `${placeText(at, workspace)}: ${message}`,
    ...related.map((other) => `See ${placeText(other.at, workspace)}: ${other.message}`),
    ...jobsLine(diagnostic),
    help,
    ...(fix ? [`Fix (${fix.safe ? "--fix" : "--fix --unsafe-fixes"}): ${fix.description}.`] : []),
  ].map(printable);
}
