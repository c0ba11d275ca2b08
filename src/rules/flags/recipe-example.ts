import type { Engine } from "../../version/version.js";

/** A small srt-slurm recipe, for the examples of rules about SGLang's and vLLM's flags. Each side is a list of lines. */
export function recipeExample(engine: Engine, prefill: readonly string[], decode: readonly string[]): string {
  const block = (lines: readonly string[]): string => lines.map((line) => `\n      ${line}`).join("");
  return `name: example
model: { path: my-model, container: my-image, precision: fp8 }
resources: { gpu_type: h200, gpus_per_node: 1, prefill_nodes: 1, prefill_workers: 1, decode_nodes: 1, decode_workers: 1 }
backend:
  type: ${engine}
  ${engine}_config:
    prefill:${block(prefill)}
    decode:${block(decode)}`;
}
