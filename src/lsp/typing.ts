import { lineEnd } from "../yaml/chars.js";
import { columnAt } from "../yaml/position.js";
import type { Source, Span } from "../yaml/tree.js";

/** Stands in for the half-typed word. No schema has it, nor anything like it. */
const PROBE = "zq0zq";
const MAX_LINE = 4000;
const CLOSERS: Readonly<Record<string, string>> = { "{": "}", "[": "]" };

/** What is being typed at the cursor. */
export interface Typing {
  /** The word that a completion replaces, without a flag's dashes. */
  readonly word: Span;
  readonly isFlag: boolean;
  readonly isQuoted: boolean;
  /** Whether a colon follows the word already. */
  readonly hasColon: boolean;
  /** Right after a key's colon, a value needs a space first. */
  readonly needsSpace: boolean;
  /** The text with a whole key, or a whole value, in place of the word: each reading that the line allows. */
  readonly readings: readonly string[];
}

/** What the line leaves open: its quote, and its brackets from the innermost. */
function openIn(line: string): { quote: string; brackets: string; isComment: boolean } {
  let quote = "";
  let brackets = "";
  for (let at = 0; at < line.length; at++) {
    const char = line.charAt(at);
    const startsWord = at === 0 || /[\s[{,:=]/.test(line.charAt(at - 1));
    if (quote) quote = char === quote ? "" : quote;
    else if (char === "#" && (at === 0 || /\s/.test(line.charAt(at - 1)))) return { quote, brackets, isComment: true };
    else if (startsWord && (char === '"' || char === "'")) quote = char;
    else if (startsWord && CLOSERS[char]) brackets = CLOSERS[char] + brackets;
    else if (char === brackets[0]) brackets = brackets.slice(1);
  }
  return { quote, brackets, isComment: false };
}

export function typingAt(source: Source, offset: number): Typing | undefined {
  const { text } = source;
  const [lineStart, end] = [offset - columnAt(source, offset), lineEnd(text, offset)];
  if (end - lineStart > MAX_LINE) return undefined;
  let start = offset;
  while (start > lineStart && /[\w./@-]/.test(text.charAt(start - 1))) start--;
  const isFlag = text.startsWith("--", start) && offset >= start + 2;
  if (isFlag) start += 2;
  else if (text[start] === "-" && offset > start) return undefined;
  const wordEnd = offset + (/^[\w./@-]*/.exec(text.slice(offset, end))?.[0].length ?? 0);
  const [before, after] = [text.slice(lineStart, start), text.slice(wordEnd, end)];
  const open = openIn(before);
  if (open.isComment) return undefined;

  const needsSpace = before.endsWith(":") && !open.quote;
  const hasColon = /^["']?\s*:/.test(after);
  const mayBeKey =
    !isFlag && (/^[\s-]*["']?$/.test(before) || (open.brackets[0] === "}" && /[{,]\s*["']?$/.test(before)));
  const probes = [...(mayBeKey && !hasColon && !open.quote ? [`${PROBE}: 0`] : []), needsSpace ? ` ${PROBE}` : PROBE];
  const readings = probes.map((probe) => {
    const line = before + probe + after;
    const { quote, brackets, isComment } = openIn(line);
    // A bracket or a quote may also close on a later line, so the open reading is tried too.
    const endings = isComment || quote + brackets === "" ? [""] : [quote + brackets, ""];
    return endings.map((ending) => text.slice(0, lineStart) + line + ending + text.slice(end));
  });
  return {
    word: { source, start, end: wordEnd },
    isFlag,
    isQuoted: open.quote !== "",
    hasColon,
    needsSpace,
    readings: readings.flat(),
  };
}
