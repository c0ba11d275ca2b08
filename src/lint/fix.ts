import { applyEdits, type Edit, editsOverlap } from "../yaml/edit.js";
import type { Diagnostic, Fix } from "./diagnostic.js";
import type { Input } from "./discover.js";
import { lint } from "./lint.js";
import type { Workspace } from "./workspace.js";

export interface Change {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

export interface FixPlan {
  /** Files that one fix spans are in one group, to be written together or not at all. */
  readonly groups: readonly { readonly changes: readonly Change[]; readonly applied: number }[];
  /** Fixes that would have added an error. */
  readonly withheld: number;
}

type Fixable = Diagnostic & { readonly fix: Fix };

/** A fix may uncover another fault, and fixes that overlap wait for the next pass. */
const MAX_PASSES = 10;
/** Each trial lints the file again, so this bounds the time that one odd file can take. */
const MAX_TRIALS = 200;

/** Works out the fixed text of each file. It writes nothing. */
export function planFixes(
  diagnostics: readonly Diagnostic[],
  inputs: readonly Input[],
  workspace: Workspace,
  allows: (fix: Fix, diagnostic: Diagnostic) => boolean,
): FixPlan {
  const asked = new Map(inputs.map((input) => [input.path, input]));
  const isWanted = (diagnostic: Diagnostic): diagnostic is Fixable =>
    diagnostic.fix !== undefined &&
    allows(diagnostic.fix, diagnostic) &&
    diagnostic.fix.edits.every(({ source }) => asked.has(source.path));
  const groups: FixPlan["groups"][number][] = [];
  let withheld = 0;
  for (const group of groupsOf(diagnostics.filter(isWanted))) {
    const session = new FixSession(
      group.paths.flatMap((path) => asked.get(path) ?? []),
      workspace,
    );
    const isInGroup = ({ fix }: Fixable): boolean => fix.edits.every(({ source }) => group.paths.includes(source.path));
    let pending: readonly Fixable[] = group.diagnostics;
    let applied = 0;
    for (let pass = 0; pass < MAX_PASSES && pending.length > 0; pass++) {
      const count = session.apply(pending);
      if (count === 0) break;
      applied += count;
      pending = session.findings().filter(isWanted).filter(isInGroup);
    }
    withheld += pending.length;
    const changes = session.changes();
    if (changes.length > 0) groups.push({ changes, applied });
  }
  return { groups, withheld };
}

/** Whether one fix, by itself, leaves files that parse and adds no error. */
export function isSound(fix: Fix, workspace: Workspace): boolean {
  const paths = new Set(fix.edits.map(({ source }) => source.path));
  const inputs = [...paths].map((path) => ({ path, isNamed: false }));
  return new FixSession(inputs, workspace).tryEdits(fix.edits);
}

/** Files that findings tie together are fixed together, so that a pair never looks half migrated. */
function groupsOf(diagnostics: readonly Fixable[]): Set<{ paths: string[]; diagnostics: Fixable[] }> {
  const byPath = new Map<string, { paths: string[]; diagnostics: Fixable[] }>();
  for (const diagnostic of diagnostics) {
    const paths = new Set(diagnostic.fix.edits.map(({ source }) => source.path));
    const [group = { paths: [], diagnostics: [] }, ...others] = new Set(
      [...paths].flatMap((path) => byPath.get(path) ?? []),
    );
    group.paths = [...new Set([...group.paths, ...paths, ...others.flatMap((other) => other.paths)])];
    group.diagnostics.push(diagnostic, ...others.flatMap((other) => other.diagnostics));
    for (const path of group.paths) byPath.set(path, group);
  }
  return new Set(byPath.values());
}

class FixSession {
  private readonly originals = new Map<string, string>();
  private texts = new Map<string, string>();
  private errors: Map<string, number>;
  private trials = 0;

  constructor(
    private readonly inputs: readonly Input[],
    private readonly workspace: Workspace,
  ) {
    this.errors = this.errorsWith(this.texts) ?? new Map();
  }

  findings(): readonly Diagnostic[] {
    return lint(this.inputs, this.workspace.withTexts(this.texts)).diagnostics;
  }

  changes(): Change[] {
    return [...this.texts]
      .map(([path, after]) => ({ path, before: this.originals.get(path) ?? after, after }))
      .filter(({ before, after }) => before !== after);
  }

  /** Applies all the fixes that can go together; failing that, one rule's; failing that, one. Returns how many. */
  apply(pending: readonly Fixable[]): number {
    const rules = [...new Set(pending.map(({ rule }) => rule))];
    const batches = [
      pending,
      ...(rules.length > 1 ? rules.map((id) => pending.filter(({ rule }) => rule === id)) : []),
      ...(pending.length > 1 ? pending.map((diagnostic) => [diagnostic]) : []),
    ];
    for (const batch of batches) {
      const edits: Edit[] = [];
      const taken = batch.filter(({ fix }) => !overlaps(edits, fix.edits) && edits.push(...fix.edits));
      if (this.trials++ < MAX_TRIALS && this.tryEdits(edits)) return taken.length;
    }
    return 0;
  }

  /** Keeps the edits if they add no error. */
  tryEdits(edits: readonly Edit[]): boolean {
    const texts = new Map(this.texts);
    for (const [path, { text }] of new Map(edits.map(({ source }) => [source.path, source]))) {
      if (!this.originals.has(path)) this.originals.set(path, text);
      texts.set(path, applyEdits(text, editsIn(path, edits)));
    }
    const errors = this.errorsWith(texts);
    if (!errors || [...errors].some(([key, count]) => count > (this.errors.get(key) ?? 0))) return false;
    this.texts = texts;
    this.errors = errors;
    return true;
  }

  /** Errors by file, rule and path, also of rules that `--only` hides. Undefined if a file no longer parses. */
  private errorsWith(texts: ReadonlyMap<string, string>): Map<string, number> | undefined {
    const trial = this.workspace.withTexts(texts, { only: undefined });
    const run = lint(this.inputs, trial);
    const parses = (path: string): boolean => {
      const file = trial.load(path);
      return "parsed" in file && !file.parsed.problem;
    };
    if (run.failures.length > 0 || ![...texts.keys()].every(parses)) return undefined;
    const errors = new Map<string, number>();
    for (const { severity, rule, at, path } of run.diagnostics) {
      const key = `${at.source.path}\0${rule}\0${path}`;
      if (severity === "error") errors.set(key, (errors.get(key) ?? 0) + 1);
    }
    return errors;
  }
}

function editsIn(path: string, edits: readonly Edit[]): Edit[] {
  return edits.filter(({ source }) => source.path === path);
}

function overlaps(taken: readonly Edit[], next: readonly Edit[]): boolean {
  const paths = new Set(next.map(({ source }) => source.path));
  return [...paths].some((path) => editsOverlap(editsIn(path, taken), editsIn(path, next)));
}
