import { parallelismOf } from "../../model/engines/profile.js";
import type { Rule } from "../rule.js";
import { alsoAt, named } from "./findings.js";

function recipeWith(chunk: number): string {
  return `
      name: demo
      model: { path: demo-model, container: demo-image, precision: fp8 }
      resources: { gpu_type: gb200, gpus_per_node: 4, agg_nodes: 1, agg_workers: 1 }
      backend:
        sglang_config:
          aggregated:
            tensor-parallel-size: 4
            page-size: 64
            chunked-prefill-size: ${chunk}`;
}

export const prefillChunkSize: Rule = {
  id: "prefill-chunk-size",
  severity: "error",
  summary: "SGLang's `chunked-prefill-size` is not a whole number of pages",
  explanation: `
    A chunk must end on a page of the KV cache. Under DP attention SGLang first divides \`chunked-prefill-size\` among
    the groups, so each group's share must be a multiple of \`page-size\`.

    A decode worker is exempt, and so is a size of -1, which turns chunking off. Without a \`page-size\` the model or
    the attention backend chooses one, and the rule is silent.`,
  evidence: ["SGLang `server_args.py`, `check_server_args` and `_handle_data_parallelism` (0.5)"],
  example: { bad: recipeWith(10000), good: recipeWith(10240) },
  engines: ["sglang"],

  worker(worker, { report }) {
    const { options, role } = worker;
    const chunk = options.number("chunked-prefill-size");
    const page = chunk && options.number("page-size");
    if (!chunk || !page || page.value < 1 || role === "decode" || role === undefined) return;
    const sizes = parallelismOf(worker);
    const groups = sizes && (sizes.attentionDp ? sizes.batchGroups : 1);
    const share = groups ? Math.floor(chunk.value / groups) : 0;
    if (!groups || share <= 0 || share % page.value === 0) return;
    const step = page.value * groups;
    const subject = groups > 1 ? `gives each of ${groups} DP attention groups ${share} tokens, which is` : "is";
    report({
      at: chunk.at,
      message: `${named(chunk)} ${subject} not a multiple of ${named(page)}`,
      help: `The worker stops at start-up. Use a multiple of ${step}, such as ${Math.ceil(chunk.value / step) * step}.`,
      related: alsoAt(page),
    });
  },
};
