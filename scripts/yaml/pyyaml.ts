import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { parse } from "../../src/yaml/parse.js";
import type { Node } from "../../src/yaml/tree.js";

/** The first Python that has PyYAML. */
export const python = ["/usr/bin/python3", "python3"].find(
  (command) => spawnSync(command, ["-c", "import yaml"]).status === 0,
);

export interface Difference {
  readonly index: number;
  readonly ours: string;
  readonly theirs: string;
}

/** The texts that we and the real PyYAML read differently. A refusal is described as `null`. */
export function differencesFromPyYaml(texts: readonly string[]): Difference[] {
  if (!python) throw new Error("no Python with PyYAML was found");
  const options = { input: JSON.stringify(texts), encoding: "utf8", maxBuffer: 2 ** 30 } as const;
  const loaded: unknown[] = JSON.parse(execFileSync(python, [join(__dirname, "load.py")], options));
  return texts.flatMap((text, index) => {
    const { problem, documents } = parse({ path: "", text });
    const ours = JSON.stringify(problem ? null : documents.map(describe));
    const theirs = JSON.stringify(loaded[index]);
    return ours === theirs ? [] : [{ index, ours, theirs }];
  });
}

function describe(node: Node): unknown {
  if (node.kind === "map") return { map: [...node.entries].map(([name, entry]) => [name, describe(entry.value)]) };
  if (node.kind === "seq") return { seq: node.items.map(describe) };
  return [node.type, typeof node.value === "number" && !Number.isFinite(node.value) ? String(node.value) : node.value];
}
