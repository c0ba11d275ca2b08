import type { Known } from "../setting.js";
import type { Worker } from "../worker.js";

const ANY_CASE_FROM = "1.3.0rc26";
/** A release from here on may be the first to take the later types, and any case. */
const MAY_BE_TAKEN_FROM = "1.3.0rc8";
const TYPES = ["auto", "fp8", "nvfp4"];
const LATER_TYPES = ["fp8_ds_mla", "mixed_nvfp4_fp8", "mixed_nvfp4_float16", "mixed_nvfp4_bfloat16"];

export interface RefusedDtype {
  readonly dtype: Known<string>;
  /** In the case that the file has. */
  readonly written: string;
  readonly isCertain: boolean;
}

/** A `kv_cache_config.dtype` that TensorRT-LLM's model loader does not take. */
export function refusedDtypeOf({ engine, options, release }: Worker): RefusedDtype | undefined {
  const dtype = engine === "trtllm" ? options.text("kv_cache_config.dtype") : undefined;
  const node = dtype?.entry?.value;
  if (!dtype || node?.kind !== "scalar" || TYPES.includes(node.text)) return undefined;
  const isTakenLater = TYPES.includes(dtype.value) || LATER_TYPES.includes(dtype.value);
  // The other backends have loaders of their own.
  const isOtherLoader = (options.text("backend")?.value ?? "pytorch") !== "pytorch";
  if ((isTakenLater && !release.before(ANY_CASE_FROM)) || isOtherLoader) return undefined;
  return { dtype, written: node.text, isCertain: !(isTakenLater && release.atLeast(MAY_BE_TAKEN_FROM)) };
}
