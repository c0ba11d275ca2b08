import { isEmbeddedJsonRoot } from "../embedded.js";
import type { Entry, MapNode, Node } from "../tree.js";
import { afterColon, indentOf, lineIndent, startsLine } from "./layout.js";

export type Quote = "plain" | "single" | "double";

/** How the text around a node is written, and so how new text should be. */
export interface Style {
  readonly json: boolean;
  readonly keyQuote: Quote;
  /** The space after a colon or comma; compact JSON has none. */
  readonly gap: "" | " ";
  /** The width of one level of indentation. */
  readonly step: number;
}

/** How many entries of a map are sampled, so that an edit costs the same in a huge map. */
const SAMPLE = 32;

export function quoteOf(node: Node): Quote {
  return node.kind === "scalar" && (node.style === "single" || node.style === "double") ? node.style : "plain";
}

export function styleAt(node: Node): Style {
  const around: Node[] = [];
  for (let at: Node | undefined = node; at; at = at.parent?.kind === "scalar" ? undefined : at.parent) around.push(at);
  const maps = around.filter((at): at is MapNode => at.kind === "map" && at.written.length > 0);
  const sample = maps[0]?.written.slice(0, SAMPLE) ?? [];
  const [first] = sample;
  const quote = first ? quoteOf(first.key) : "plain";
  const keyQuote = sample.every(({ key }) => quoteOf(key) === quote) ? quote : "plain";
  const json = around.some(isEmbeddedJsonRoot) || (maps[0]?.flow === true && keyQuote === "double");
  return {
    json,
    keyQuote: json ? "double" : keyQuote,
    gap: json && first && isCompact(first) ? "" : " ",
    step: indentStep(maps),
  };
}

function isCompact(entry: Entry): boolean {
  return afterColon(entry) === (entry.alias ?? entry.value).start;
}

function indentStep(maps: readonly MapNode[]): number {
  for (const map of maps) {
    const first = map.written[0]?.key;
    if (map.flow && first && startsLine(first) && indentOf(first) > lineIndent(map)) {
      return indentOf(first) - lineIndent(map);
    }
    const nested = [map, ...map.written.slice(0, SAMPLE).map((entry) => entry.value)];
    for (const inner of nested) {
      const outer = inner.parent;
      if (inner.kind !== "map" || inner.flow || outer?.kind !== "map") continue;
      return Math.max(1, indentOf(inner) - indentOf(outer));
    }
  }
  return 2;
}
