import { parse as parsePath } from "node:path";
import type { YamlFile } from "../../model/deployment.js";
import type { Block, Clause, TestList } from "../../model/suite/suite.js";
import { spanIn } from "../../yaml/embedded.js";
import { type Entry, entryOf, itemsAt, mapAt, type Node, pathOf, scalarAt } from "../../yaml/tree.js";
import { readListEntry } from "./test-line.js";

function textsOf(node: Node): string[] {
  return (node.kind === "seq" ? node.items : [node]).flatMap((item) => (item.kind === "scalar" ? [item.text] : []));
}

function rangeOf(at: Entry): Clause {
  const bound = (name: string, otherwise: number): number => {
    const value = Number(scalarAt(at.value, name)?.value);
    return Number.isNaN(value) ? otherwise : value;
  };
  const least = Math.max(bound("gte", -Infinity), bound("gt", -Infinity) + 1);
  const most = Math.min(bound("lte", Infinity), bound("lt", Infinity) - 1);
  return { kind: "range", key: at.name, at, least, most };
}

function blockOf(node: Node): Block {
  const entries = (group: string): Entry[] => [...(mapAt(node, "condition", group)?.entries.values() ?? [])];
  const choices = (kind: "term" | "wildcard"): Clause[] =>
    entries(`${kind}s`).map((at) => ({ kind, key: at.name, at, values: textsOf(at.value) }));
  const { source, start, end } = entryOf(node, "condition")?.key ?? node;
  return {
    at: { source, start, end, path: pathOf(node) },
    condition: [...choices("term"), ...entries("ranges").map(rangeOf), ...choices("wildcard")],
    tests: itemsAt(node, "tests").flatMap((item) =>
      item.kind === "scalar" && item.type === "str"
        ? [readListEntry(item.text, (from, to) => spanIn(item, from, to))]
        : [],
    ),
  };
}

export function readTestList({ source, parsed }: YamlFile): TestList {
  const [root] = parsed.documents;
  const contexts = root?.kind === "map" ? [...root.entries.values()].filter(({ name }) => name !== "version") : [];
  return {
    name: parsePath(source.path).name,
    source,
    isReadable: !parsed.problem,
    contexts,
    blocks: contexts.flatMap(({ value }) => itemsAt(value).map(blockOf)),
  };
}
