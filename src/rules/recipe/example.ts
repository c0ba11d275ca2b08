import { exampleRecipe } from "../examples.js";

/** The example recipe as the `base` of an override file. */
export function exampleOverrides(groups: string, rest = ""): string {
  return `base:\n${exampleRecipe({ rest }).replace(/^/gm, "  ")}\n${groups}`;
}
