import { dedent } from "./prose.js";
import type { ExampleFiles } from "./rule.js";

/** A perf-sanity config for examples: `head` is put before two small workers that get the extra keys. */
export function perfExample(head: string, extra: { readonly ctx?: string; readonly gen?: string } = {}): string {
  const worker = (side: "ctx" | "gen"): string[] => [
    `  ${side}:`,
    "    tensor_parallel_size: 4",
    ...(extra[side]?.split("; ").map((line) => `    ${line}`) ?? []),
    "    cache_transceiver_config: { backend: DEFAULT }",
  ];
  return [
    ...(head ? [dedent(head).trimEnd()] : []),
    "hardware: { gpus_per_node: 4, num_ctx_servers: 1, num_gen_servers: 1 }",
    "worker_config:",
    ...worker("ctx"),
    ...worker("gen"),
  ].join("\n");
}

/** Two stand-alone worker files for examples. */
export function pairExample(prefill: string, decode = prefill): ExampleFiles {
  return { "prefill.yaml": prefill, "decode.yaml": decode };
}
