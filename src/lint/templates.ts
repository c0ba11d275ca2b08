import type { YamlFile } from "../model/deployment.js";

/** Helm's and Jinja's marks, outside comments. `${{ }}` is a CI expression, which is valid YAML. */
const TEMPLATE_MARK = /^[^#\n]*?(?:(?<!\$)\{\{|\{%)|^[ \t]*\{#/m;

/** Whether a file does not parse because it has yet to be rendered. */
export function isUnrenderedTemplate({ source, parsed }: YamlFile): boolean {
  if (parsed.problem?.kind !== "syntax") return false;
  return TEMPLATE_MARK.test(source.text.replace(/"[^"\n]*"|'[^'\n]*'/g, ""));
}
