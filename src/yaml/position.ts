import { oncePer } from "../common/memo.js";
import { afterBreak, lineEnd } from "./chars.js";
import type { Source } from "./tree.js";

const lineStarts = oncePer(({ text }: Source): readonly number[] => {
  const starts = [0];
  for (let end = lineEnd(text, 0); end < text.length; end = lineEnd(text, afterBreak(text, end))) {
    starts.push(afterBreak(text, end));
  }
  return starts;
});

/** Lines and columns count from 1, and columns count UTF-16 units. */
export function positionAt(source: Source, offset: number): { line: number; column: number } {
  const starts = lineStarts(source);
  const at = Math.max(0, Math.min(offset, source.text.length));
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= at) low = middle;
    else high = middle - 1;
  }
  return { line: low + 1, column: at - (starts[low] ?? 0) + 1 };
}

/** How many characters precede an offset on its line. */
export function columnAt(source: Source, offset: number): number {
  return positionAt(source, offset).column - 1;
}

/** A position past the end of its line, or of the text, stops there. */
export function offsetAt(source: Source, line: number, column: number): number {
  const start = lineStarts(source)[Math.max(line, 1) - 1];
  if (start === undefined) return source.text.length;
  return Math.min(start + Math.max(column, 1) - 1, endOfLine(source, Math.max(line, 1)));
}

/** Without its line end; empty for a line that does not exist. */
export function lineText(source: Source, line: number): string {
  const start = lineStarts(source)[line - 1];
  return start === undefined ? "" : source.text.slice(start, endOfLine(source, line));
}

/** A final line end starts one more, empty, line, as in an editor. */
export function lineCount(source: Source): number {
  return lineStarts(source).length;
}

function endOfLine(source: Source, line: number): number {
  const next = lineStarts(source)[line];
  if (next === undefined) return source.text.length;
  return next >= 2 && source.text.startsWith("\r\n", next - 2) ? next - 2 : next - 1;
}
