import type { Diagnostic, Fix } from "../lint/diagnostic.js";
import { maskSecrets, maskSecretsIn } from "../model/secrets.js";
import type { Source } from "../yaml/tree.js";

interface Secrets {
  readonly masked: string;
  readonly words: readonly string[];
}

/** A shorter word, such as the `|` that starts a block, would be found in any text. */
const SECRET_WORD = /\*{4,}/g;
const secretsBySource = new WeakMap<Source, Secrets>();

function secretsOf(source: Source): Secrets {
  let secrets = secretsBySource.get(source);
  if (!secrets) {
    const masked = maskSecrets(source).text;
    const runs = masked === source.text ? [] : [...masked.matchAll(SECRET_WORD)];
    const words = runs.map(({ 0: stars, index }) => source.text.slice(index, index + stars.length));
    secrets = { masked, words: [...new Set(words.map((word) => word.replace(/^["']|["']$/g, "")))] };
    secretsBySource.set(source, secrets);
  }
  return secrets;
}

/** Whether a fix's new text may hold a secret: it rewrites one, moves one, or copies one from a peer. */
export function touchesSecret({ edits }: Fix, { related }: Diagnostic): boolean {
  const sources = new Set([...edits.map(({ source }) => source), ...related.map(({ at }) => at.source)]);
  const words = [...sources].flatMap((source) => secretsOf(source).words);
  return edits.some(({ source, start, end, text }) => {
    if (text === "") return false;
    const replacesSecret = secretsOf(source).masked.slice(start, end) !== source.text.slice(start, end);
    return replacesSecret || maskSecretsIn(text) !== text || words.some((word) => text.includes(word));
  });
}
