import type { Change } from "../inspect/compare.js";
import type { Value } from "../inspect/compare-trees.js";
import { countOf, listOf, showWhole } from "../rules/wording.js";
import { tableLines } from "./table.js";
import { type Palette, printable } from "./text.js";

function cellOf({ value, isWritten }: Value): string {
  if (isWritten) return printable(showWhole(value));
  return value === undefined || value === null ? "(not set)" : `${printable(showWhole(value))} (default)`;
}

export function changesText(changes: readonly Change[], allowed: number | undefined, palette: Palette): string {
  const groups = new Map<string, string[][]>();
  for (const { roles, deployments, key, old, new: next } of changes) {
    const title = `${listOf(roles, "and") || "deployment"}${deployments.length > 0 ? `, in ${deployments.join(", ")}` : ""}`;
    const rows = groups.get(title) ?? [];
    groups.set(title, rows);
    rows.push([printable(key), cellOf(old), "->", cellOf(next)]);
  }
  const limit = allowed === undefined ? "" : `; ${allowed} allowed`;
  const verdict =
    changes.length === 0 ? "No effective setting differs." : `${countOf(changes.length, "change")}${limit}.`;
  const blocks = [...groups].map(([title, rows]) => [palette.bold(printable(title)), ...tableLines(rows)].join("\n"));
  return `${[...blocks, verdict].join("\n\n")}\n`;
}

export function changesJson(changes: readonly Change[]): object[] {
  return changes.map(({ roles, deployments, key, old, new: next }) => ({
    roles,
    deployments,
    key,
    old: old.value ?? null,
    new: next.value ?? null,
    oldIsWritten: old.isWritten,
    newIsWritten: next.isWritten,
  }));
}
