import { recipeFile, serveFile } from "../../support/configs.js";
import { findingsOf } from "../../support/lint.js";

export const CPP = { cache_transceiver_config: { backend: "NIXL", transceiver_runtime: "CPP" } };
export const UNPINNED = { cache_transceiver_config: { backend: "NIXL", transceiver_runtime: undefined } };

export function trtllm(prefill, decode, both) {
  return serveFile({ prefill, decode, both });
}

function flagRecipe(engine) {
  const size = (flags) => ("tp-size" in flags ? {} : { "tensor-parallel-size": 4 });
  return (prefill, decode, changes) =>
    recipeFile(engine, { prefill: { ...size(prefill), ...prefill }, decode: { ...size(decode), ...decode } }, changes);
}

export const sglang = flagRecipe("sglang");
export const vllm = flagRecipe("vllm");

export function transfer(connector, rest = {}) {
  return { "kv-transfer-config": JSON.stringify({ kv_connector: connector, kv_role: "kv_both", ...rest }) };
}

export function severitiesOf(rule, files, target) {
  return findingsOf(rule, files, { target }).map(({ severity }) => severity);
}

/** The text that a finding underlines. */
export function underlined(text, { line, column, endColumn }) {
  return text.split("\n")[line - 1].slice(column - 1, endColumn - 1);
}
