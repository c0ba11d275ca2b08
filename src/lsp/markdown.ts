import { printable } from "../report/text.js";

const MAX_LENGTH = 200;

/** Prose that Markdown shows as it is. */
export function escaped(text: string): string {
  return printable(text).replace(/[\\`*_[\]<>&~|#!$]|:(?=\/\/)/g, "\\$&");
}

/** A code span that no text can break out of. */
export function code(text: string): string {
  const shown = printable(text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}...` : text);
  const longestRun = Math.max(0, ...(shown.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  return longestRun > 0 || shown === "" ? `${fence} ${shown} ${fence}` : `${fence}${shown}${fence}`;
}
