import { isUnindented } from "../../schema/unindented.js";
import { removeEntry } from "../../yaml/edit.js";
import { type Entry, type Node, scalarAt, toPlain } from "../../yaml/tree.js";
import type { Rule } from "../rule.js";
import { onEveryText } from "./every-text.js";

const OUR_KINDS = ["DynamoGraphDeployment", "ConfigMap"];

/** Whether the entry is in a Kubernetes object that only shares a manifest with ours. */
function isInOtherObject({ key }: Entry): boolean {
  let kind: string | undefined;
  for (let node: Node | undefined = key; node; node = node.parent) {
    const own = scalarAt(node, "apiVersion") && scalarAt(node, "kind")?.text;
    if (own && !own.endsWith("List")) kind = own;
  }
  return kind !== undefined && !OUR_KINDS.includes(kind);
}

export const duplicateKey: Rule = {
  id: "duplicate-key",
  severity: "warning",
  summary: "A key is written twice in one map",
  explanation: `
    PyYAML keeps the last value and says nothing, so the first one is lost, even if it is a whole block. It is
    only info if both values are equal. In a Kubernetes manifest, only DynamoGraphDeployments and ConfigMaps are
    judged. A key that is repeated because it lost its indent is left to \`unindented-block\`.

    The fix removes the entry that has no effect. It is safe if the values are equal. Otherwise it keeps what
    the file does but hides the question of which value was meant, so it needs \`--unsafe-fixes\`.`,
  evidence: ["PyYAML 6.0 `constructor.py`, `construct_mapping`"],
  example: {
    bad: `
      kv_cache_config:
        dtype: fp8
      max_num_tokens: 8192
      kv_cache_config:
        enable_block_reuse: false`,
    good: `
      kv_cache_config:
        dtype: fp8
        enable_block_reuse: false
      max_num_tokens: 8192`,
  },
  fixable: true,
  ...onEveryText(({ duplicates }, { report }) => {
    for (const { lost, kept } of duplicates) {
      if (isUnindented(lost) || isUnindented(kept) || isInOtherObject(kept)) continue;
      const isSame = JSON.stringify(toPlain(lost.value)) === JSON.stringify(toPlain(kept.value));
      report({
        at: kept,
        severity: isSame ? "info" : undefined,
        message: `duplicate key ${kept.name}, with ${isSame ? "the same" : "another"} value`,
        label: "this one counts",
        related: [{ at: lost, message: "dropped" }],
        help: "The loader keeps the last one without a word. Remove one of the two, or merge them.",
        fix: { description: `Remove the first ${kept.name}`, safe: isSame, edits: removeEntry(lost) },
      });
    }
  }),
};
