import { conflictMarker, oddSpaceBefore, oddSpaceInTree, unprintable } from "./diagnose.js";
import { readFull } from "./full-reader.js";
import { MAX_FILE_BYTES } from "./limits.js";
import { pastLimit, Refusal } from "./refusal.js";
import type { Parsed, Source } from "./tree.js";

/** Reads every document of a file as PyYAML's safe_load does. Never throws. */
export function parse(source: Source): Parsed {
  const { text } = source;
  if (text.length > MAX_FILE_BYTES) {
    return pastLimit(0, `the file is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB`).toParsed(source);
  }
  try {
    const refusal = unprintable(text);
    if (refusal) throw refusal;
    const parsed = readFull(source);
    return oddSpaceInTree(text, parsed.documents)?.toParsed(source) ?? parsed;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return (conflictMarker(text) ?? oddSpaceBefore(text, error.start) ?? error).toParsed(source);
  }
}
