const DISAGGREGATED = "prefill_nodes: 1, prefill_workers: 1, decode_nodes: 1, decode_workers: 1";

/** A small SGLang recipe for the rules' examples, with 4 GPUs a node. `rest` is more top-level lines. */
export function exampleRecipe({
  resources = DISAGGREGATED,
  prefill = "tp-size: 4",
  decode = "tp-size: 4",
  backend = "",
  rest = "",
} = {}): string {
  return [
    "name: demo",
    "model: { path: my-model, container: my-image, precision: fp8 }",
    "resources:",
    "  gpu_type: gb200",
    ...resources.split(", ").map((line) => `  ${line}`),
    "backend:",
    backend && `  ${backend}`,
    "  sglang_config:",
    prefill && `    prefill: { ${prefill} }`,
    decode && `    decode: { ${decode} }`,
    rest,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The same recipe as the `base` of an override file. */
export function exampleOverrides(groups: string, rest = ""): string {
  return `base:\n${exampleRecipe({ rest }).replace(/^/gm, "  ")}\n${groups}`;
}
