import { cached } from "../../common/memo.js";
import { SEVERITIES, type Severity } from "../../rules/rule.js";
import type { BaselineEntry } from "./file.js";

interface Credit {
  readonly entry: BaselineEntry;
  left: number;
}

export interface Matching {
  /** The indices of the findings that the entries accept. */
  readonly accepted: ReadonlySet<number>;
  /** New findings that look just like an accepted one, so that either may be the newer. */
  readonly ambiguous: ReadonlySet<number>;
  /** What is left of the entries that no finding used up. */
  readonly unused: readonly BaselineEntry[];
}

function keyOf({ file, rule, path }: BaselineEntry, severity: Severity, message?: string): string {
  return `${file}\0${rule}\0${path}\0${severity}${message === undefined ? "" : `\0${message}`}`;
}

/** An entry accepts `count` findings of its rule at its file and path, up to its severity. */
export function match(found: readonly BaselineEntry[], entries: readonly BaselineEntry[]): Matching {
  const credits = entries.map((entry): Credit => ({ entry, left: entry.count }));
  const files = new Set(found.map(({ file }) => file));
  const pools = new Map<string, Credit[]>();
  for (const credit of credits) {
    const { entry } = credit;
    if (!files.has(entry.file)) continue;
    for (const key of [keyOf(entry, entry.severity), keyOf(entry, entry.severity, entry.message ?? "")]) {
      cached(pools, key, (): Credit[] => []).push(credit);
    }
  }

  function take(key: string): boolean {
    const pool = pools.get(key);
    while (pool?.at(-1)?.left === 0) pool.pop();
    const credit = pool?.at(-1);
    if (credit) credit.left--;
    return credit !== undefined;
  }

  const accepted = new Set<number>();
  const twins: number[] = [];
  // Unchanged findings go first, so that what is left over is the new one.
  for (const [index, finding] of found.entries()) {
    const key = keyOf(finding, finding.severity, finding.message ?? "");
    if (take(key)) accepted.add(index);
    else if (pools.has(key)) twins.push(index);
  }
  for (const severity of SEVERITIES.toReversed()) {
    const enough = SEVERITIES.slice(SEVERITIES.indexOf(severity));
    for (const [index, finding] of found.entries()) {
      if (finding.severity !== severity || accepted.has(index)) continue;
      if (enough.some((level) => take(keyOf(finding, level)))) accepted.add(index);
    }
  }
  return {
    accepted,
    ambiguous: new Set(twins.filter((index) => !accepted.has(index))),
    unused: credits.flatMap(({ entry, left }) => (left === 0 ? [] : { ...entry, count: left })),
  };
}
