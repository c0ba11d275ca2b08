import { widthOf } from "./text.js";

/** A longer cell pushes the rest of its own row, not the whole column. */
const WIDEST_COLUMN = 60;

/** Rows as aligned lines. The cells must be printable already. */
export function tableLines(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const [column, width] of rows.flatMap((row) => [...row.map(widthOf).entries()])) {
    if (width <= WIDEST_COLUMN) widths[column] = Math.max(widths[column] ?? 0, width);
  }
  const padded = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return rows.map((row) => `  ${row.map(padded).join("  ")}`.trimEnd());
}
