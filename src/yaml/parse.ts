import { conflictMarker, oddSpaceBefore, oddSpaceInTree, unprintable } from "./diagnose.js";
import { readFast } from "./fast-reader.js";
import { readFull } from "./full-reader.js";
import { MAX_FILE_BYTES } from "./limits.js";
import { pastLimit, Refusal } from "./refusal.js";
import type { Parsed, Source } from "./tree.js";

const NOT_PRINTABLE_ASCII = /[^\t\n\r -~]/;

/** Reads every document of a file as PyYAML's safe_load does. Never throws. */
export function parse(source: Source): Parsed {
  const { text } = source;
  if (text.length > MAX_FILE_BYTES) {
    return pastLimit(0, `the file is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB`).toParsed(source);
  }
  try {
    if (!NOT_PRINTABLE_ASCII.test(text)) return read(source);
    const refusal = unprintable(text);
    if (refusal) return refusal.toParsed(source);
    const parsed = read(source);
    return oddSpaceInTree(text, parsed.documents)?.toParsed(source) ?? parsed;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return (conflictMarker(text) ?? oddSpaceBefore(text, error.start) ?? error).toParsed(source);
  }
}

function read(source: Source): Parsed {
  const fast = readFast(source);
  return typeof fast === "number" ? readFull(source, fast) : fast;
}
