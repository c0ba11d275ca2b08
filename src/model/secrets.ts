import { spanIn } from "../yaml/embedded.js";
import { parse } from "../yaml/parse.js";
import { entryOf, type Node, type Source, scalarAt } from "../yaml/tree.js";

const SECRET_NAME =
  /(?:^|[-_.])(?:(?:auth|secret|password|passwd)(?:[-_.]|$)|(?:(?:api|access|private|license)[-_]?key(?:[-_]id)?|credentials?|token|watermark-config)$)/i;
/** These are a model's tokens, not a service's. */
const MODEL_TOKEN = /(?:phase|num|first|per|max|bos|eos|pad|mask|stop|image|next|by)[-_]token$/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !MODEL_TOKEN.test(name);
}

/** Stands for a secret's value wherever one would be shown. */
export const HIDDEN = "***";

type Range = readonly [start: number, end: number];

/** `NAME=value`, `--flag value` and `"name": "value"`, also in comments, scripts and text that does not parse. */
const ASSIGNMENT = /(?<![\w.-])([\w.-]{3,80})(?:\\?["'])?(=|:[ \t]*|[ \t]+)(?=\S)/g;
const VALUE = /\\?"[^"\r\n]*"?|'[^'\r\n]*'?|[^\s"']+/y;
const URL_PASSWORD = /:\/\/[^\s:/@]{1,200}:([^\s/@]{1,200})@/dg;

function rangesInText(text: string): Range[] {
  const ranges = [...text.matchAll(URL_PASSWORD)].flatMap(({ indices }): Range[] => (indices?.[1] ? [indices[1]] : []));
  let valueEnd = 0;
  for (const { 0: whole, 1: name = "", 2: separator = "", index } of text.matchAll(ASSIGNMENT)) {
    const isProse = separator.trim() === "" && !name.startsWith("--");
    if (isProse || !isSecretName(name)) continue;
    const start = index + whole.length;
    // A word inside the last value is hidden with it.
    if (start < valueEnd && !/["']/.test(text.charAt(start)) && !/["']/.test(text.charAt(valueEnd - 1))) continue;
    VALUE.lastIndex = start;
    if (!VALUE.test(text)) continue;
    valueEnd = VALUE.lastIndex;
    ranges.push([start, valueEnd]);
  }
  return ranges;
}

function collect(node: Node, isSecret: boolean, ranges: Range[]): void {
  if (node.kind === "scalar") {
    if (isSecret) ranges.push([node.start, node.end]);
    else if (node.style !== "plain" || node.text.includes(" ")) {
      // Folding and escapes can hide an assignment from the search of the raw text.
      for (const [from, to] of rangesInText(node.text)) {
        const { start, end } = spanIn(node, from, to);
        ranges.push([start, end]);
      }
    }
  } else if (node.kind === "seq") {
    for (const [index, item] of node.items.entries()) {
      const before = node.items[index - 1];
      const followsFlag = before?.kind === "scalar" && before.text.startsWith("--") && isSecretName(before.text);
      collect(item, isSecret || followsFlag, ranges);
    }
  } else {
    const isSecretVariable = entryOf(node, "value") && isSecretName(scalarAt(node, "name")?.text ?? "");
    const holdsSecrets = isSecret || scalarAt(node, "kind")?.text === "Secret";
    for (const { name, value } of node.written) {
      const isByPlace = (name === "value" && isSecretVariable) || (name === "key" && node.slot === "watermark_config");
      collect(value, holdsSecrets || Boolean(isByPlace) || isSecretName(name), ranges);
    }
  }
}

function masked(text: string, ranges: readonly Range[]): string {
  let result = "";
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (end <= result.length) continue;
    const from = Math.max(start, result.length);
    result += text.slice(result.length, from) + text.slice(from, end).replace(/\S/g, "*");
  }
  return result + text.slice(result.length);
}

/** The file with each secret's characters replaced by `*`, so that every place stays where it is. */
export function maskSecrets(source: Source): Source {
  const { text } = source;
  if (!/key|auth|secret|passw|credential|token\b|watermark|:\/\/[^\s/@]{1,401}@/i.test(text)) return source;
  const ranges = rangesInText(text);
  for (const root of parse(source).documents) collect(root, false, ranges);
  // Inside a block scalar or a broken file there is no tree to ask.
  for (const { indices } of text.matchAll(
    /watermark_config\b(?:(?!watermark_config\b).){0,2000}?\bkey["']?:[ \t]*([^\s,}]+)/dgs,
  )) {
    if (indices?.[1]) ranges.push(indices[1]);
  }
  return ranges.length === 0 ? source : { path: source.path, text: masked(text, ranges) };
}

/** For a value that is printed apart from its file, such as a command line. */
export function maskSecretsIn(text: string): string {
  return masked(text, rangesInText(text));
}
