import { basename } from "node:path";
import type { Surroundings } from "./dialect.js";

type Side = "prefill" | "decode";
type PairedPaths = Readonly<Record<Side, string>>;

const ROLE_WORD = /(?<![a-z])(ctx|context|prefill|gen|generation|decode)(?![a-z])/g;

/** The role that a file's name gives it, and the name without that word. A name with both roles gives none. */
export function roleInName(path: string): { role: Side; rest: string } | undefined {
  const stem = basename(path)
    .toLowerCase()
    .replace(/\.\w+$/, "");
  const words = stem.match(ROLE_WORD) ?? [];
  // In long_context_decode, "context" is no role.
  const plain = words.filter((word) => word !== "context" && word !== "generation");
  const [word, ...others] = plain.length > 0 ? plain : words;
  if (!word || others.length > 0 || (plain.length === 0 && /long.?context|text.?generation/.test(stem))) {
    return undefined;
  }
  const role = ["ctx", "context", "prefill"].includes(word) ? "prefill" : "decode";
  return { role, rest: stem.replace(ROLE_WORD, (found) => (found === word ? "*" : found)) };
}

/**
 * The pairs that a stand-alone worker file belongs to: those in the settings, else the one sibling whose name
 * differs only in the role. If either side has a second candidate, the file stays unpaired.
 */
export function pairedPaths(
  path: string,
  surroundings: Surroundings,
  isWorker: (path: string) => boolean,
): readonly PairedPaths[] {
  const isDeclared = (file: string): boolean =>
    surroundings.pairs.some(({ prefill, decode }) => prefill === file || decode === file);
  if (isDeclared(path)) return surroundings.pairs.filter(({ prefill, decode }) => prefill === path || decode === path);
  const own = roleInName(path);
  if (!own) return [];
  const [peer, ...rivals] = surroundings
    .siblings()
    .filter((sibling) => roleInName(sibling)?.rest === own.rest && isWorker(sibling));
  if (!peer || rivals.length > 0 || roleInName(peer)?.role === own.role || isDeclared(peer)) return [];
  return [own.role === "prefill" ? { prefill: path, decode: peer } : { prefill: peer, decode: path }];
}
