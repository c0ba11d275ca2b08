/** Far more than all the schemas' keys. Past it, keys are just not shared. */
const MOST_KEYS = 20_000;

const keys = new Map<string, string>();

/**
 * The one copy of a key's text. V8 compares such strings by address, while a slice of a file is compared letter by
 * letter in each map that it is looked up in, and keeps the whole file in memory.
 */
export function sharedKey(text: string): string {
  let key = keys.get(text);
  if (key === undefined) {
    if (keys.size >= MOST_KEYS) return text;
    key = Object.keys({ [text]: true })[0] ?? text;
    keys.set(key, key);
  }
  return key;
}
