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

export type Fixable = Diagnostic & { readonly fix: Fix };

/** Each trial lints the files again, so this bounds the time that one odd file can take. */
const MAX_TRIALS = 200;

/** Tries fixes on a few files in memory, and keeps those that add no error. */
export class FixTrial {
  private readonly originals = new Map<string, string>();
  private texts = new Map<string, string>();
  private errors: readonly Diagnostic[];
  private trials = 0;

  constructor(
    private readonly inputs: readonly Input[],
    private readonly workspace: Workspace,
  ) {
    this.errors = this.errorsWith(this.texts) ?? [];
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
    if (!errors || addsError(this.errors, errors)) return false;
    this.texts = texts;
    this.errors = errors;
    return true;
  }

  /** Also those of rules that `--only` hides. Undefined if a file no longer parses. */
  private errorsWith(texts: ReadonlyMap<string, string>): Diagnostic[] | undefined {
    const changed = this.workspace.withTexts(texts, { only: undefined });
    const run = lint(this.inputs, changed);
    const parses = (path: string): boolean => {
      const file = changed.load(path);
      return "parsed" in file && !file.parsed.problem;
    };
    if (run.failures.length > 0 || ![...texts.keys()].every(parses)) return undefined;
    return run.diagnostics.filter(({ severity }) => severity === "error");
  }
}

/** An edit may move an old error or change its figures. One that has a new place and new words is another error. */
function addsError(before: readonly Diagnostic[], after: readonly Diagnostic[]): boolean {
  const kindOf = ({ at, rule }: Diagnostic): string => `${at.source.path}\0${rule}`;
  const marksOf = (error: Diagnostic): string[] =>
    [error.path, error.message].map((mark) => `${kindOf(error)}\0${mark}`);
  const known = new Set(before.flatMap(marksOf));
  const room = new Map<string, number>();
  for (const error of before) room.set(kindOf(error), (room.get(kindOf(error)) ?? 0) + 1);
  return after.some((error) => {
    const left = (room.get(kindOf(error)) ?? 0) - 1;
    room.set(kindOf(error), left);
    return left < 0 || !marksOf(error).some((mark) => known.has(mark));
  });
}

function editsIn(path: string, edits: readonly Edit[]): Edit[] {
  return edits.filter(({ source }) => source.path === path);
}

function overlaps(taken: readonly Edit[], next: readonly Edit[]): boolean {
  const paths = new Set(next.map(({ source }) => source.path));
  return [...paths].some((path) => editsOverlap(editsIn(path, taken), editsIn(path, next)));
}
