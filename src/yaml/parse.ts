import { conflictMarker, oddSpaceBefore, oddSpaceInTree, unprintable, withOrdinarySpaces } from "./diagnose.js";
import { readFast } from "./fast-reader.js";
import { readFull } from "./full-reader.js";
import { MAX_FILE_BYTES } from "./limits.js";
import { pastLimit, Refusal } from "./refusal.js";
import type { Parsed, Source } from "./tree.js";

const NOT_PRINTABLE_ASCII = /[^\t\n\r -~]/;

/** Reads every document of a file as PyYAML's safe_load does. Never throws. */
export function parse(source: Source): Parsed {
  const result = readChecked(source);
  return result instanceof Refusal ? result.toParsed(source) : result;
}

function readChecked(source: Source): Parsed | Refusal {
  const { text } = source;
  if (text.length > MAX_FILE_BYTES) return pastLimit(0, `the file is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB`);
  if (!NOT_PRINTABLE_ASCII.test(text)) return conflictMarker(text) ?? read(source);

  const refusal = conflictMarker(text) ?? unprintable(text);
  if (refusal) return refusal;
  const result = read(source);
  if (!(result instanceof Refusal)) return oddSpaceInTree(text, result.documents) ?? result;
  const suspect = oddSpaceBefore(text, result.start);
  if (!suspect) return result;
  // The suspect may be harmless text in a string: it is the cause only if the problem changes without it.
  const retried = read({ path: source.path, text: withOrdinarySpaces(text) });
  return retried instanceof Refusal && retried.start === result.start ? result : suspect;
}

function read(source: Source): Parsed | Refusal {
  try {
    const fast = readFast(source);
    return typeof fast === "number" ? readFull(source, fast) : fast;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}
