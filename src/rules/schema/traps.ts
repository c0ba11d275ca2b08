import type { ScalarNode } from "../../yaml/tree.js";

export function isSexagesimal({ type, text }: ScalarNode): boolean {
  return (type === "int" || type === "float") && text.includes(":");
}

/** Python's word for null, which YAML reads as text. */
export function isNone({ value, style }: ScalarNode): boolean {
  return value === "None" && style === "plain";
}
