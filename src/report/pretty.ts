import type { Diagnostic } from "../lint/diagnostic.js";
import type { Run } from "../lint/lint.js";
import { countOf } from "../rules/wording.js";
import { excerptOf, locationOf } from "./excerpt.js";
import { summaryOf } from "./summary.js";
import { type Palette, printable } from "./text.js";

export interface PrettyOptions {
  readonly cwd: string;
  readonly palette: Palette;
  readonly verbose: boolean;
}

/** Up to this many findings of one kind are each shown in full. */
const MOST_IN_FULL = 4;
const MOST_LISTED = 10;
const MOST_JOBS = 4;

export function findingLines(diagnostic: Diagnostic, { cwd, palette, verbose }: PrettyOptions): string[] {
  const { rule, severity, message, help, fix, jobs } = diagnostic;
  const { lines, gutter } = excerptOf(diagnostic, cwd, palette);
  const named = verbose ? jobs : jobs.slice(0, MOST_JOBS);
  const moreJobs = jobs.length > named.length ? ` and ${jobs.length - named.length} more` : "";
  const notes = [
    jobs.length > 0 && `In ${countOf(jobs.length, "job")}: ${named.join(", ")}${moreJobs}.`,
    help,
    fix && `Fix (${fix.safe ? "--fix" : "--fix --unsafe-fixes"}): ${fix.description}.`,
  ];
  return [
    `${palette[severity](`${severity}[${printable(rule)}]`)}${palette.bold(`: ${printable(message)}`)}`,
    ...lines,
    ...notes.flatMap((note) => (note ? `${gutter} ${palette.accent("=")} ${printable(note)}` : [])),
  ];
}

/** One line for each further place of the same fault, with its message where the figures differ. */
function repeatLines(first: Diagnostic, others: readonly Diagnostic[], options: PrettyOptions): string[] {
  const { cwd, palette, verbose } = options;
  const listed = verbose ? others : others.slice(0, MOST_LISTED);
  const files = new Set(others.map(({ at }) => at.source.path)).size;
  return [
    `   ${palette.accent("=")} Also at ${countOf(others.length, "place")} in ${countOf(files, "file")}:`,
    ...listed.map(({ at, message }) => {
      const detail = message === first.message ? "" : `  ${palette.dim(printable(message))}`;
      return `       ${locationOf(at, cwd)}${detail}`;
    }),
    ...(listed.length < others.length ? [`       and ${others.length - listed.length} more; --verbose lists all`] : []),
  ];
}

/** The readable report. A fault that repeats is shown once, with a list of its other places. */
export function pretty(run: Run, options: PrettyOptions): string {
  const shown = run.diagnostics.filter(({ severity }) => options.verbose || severity !== "info");
  const kinds = new Map<string, Diagnostic[]>();
  const alike = shown.map((diagnostic) => {
    const kind = `${diagnostic.severity} ${diagnostic.rule} ${diagnostic.message.replace(/\d+/g, "#")}`;
    const group = kinds.get(kind) ?? [];
    kinds.set(kind, group);
    group.push(diagnostic);
    return group;
  });
  const blocks = shown.flatMap((diagnostic, index) => {
    const group = alike[index] ?? [];
    if (group.length <= MOST_IN_FULL) return findingLines(diagnostic, options).join("\n");
    if (group[0] !== diagnostic) return [];
    return [...findingLines(diagnostic, options), ...repeatLines(diagnostic, group.slice(1), options)].join("\n");
  });
  return `${[...blocks, summaryOf(run, options).join("\n")].join("\n\n")}\n`;
}
