import type { Node } from "./tree.js";

/** Visits a node and every key and value written inside it, in the order of the text, without following aliases. */
export function visitWritten(node: Node, visit: (node: Node) => void): void {
  visit(node);
  if (node.kind === "map") {
    for (const { key, value, alias } of node.written) {
      visit(key);
      if (!alias) visitWritten(value, visit);
    }
  } else if (node.kind === "seq") {
    node.items.forEach((item, index) => {
      if (item.parent === node && item.slot === index) visitWritten(item, visit);
    });
  }
}
