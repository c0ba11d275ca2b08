/** One error: nixl-requires-runtime, on line 2. */
export const BAD = "cache_transceiver_config:\n  backend: NIXL\n";
export const GOOD = `${BAD}  transceiver_runtime: PYTHON\n`;
/** One error: invalid-value. */
export const FAULT = "max_batch_size: many\n";

/** "file rule" for each error and warning. */
export function found(folder, args = [], options = {}) {
  const { findings } = folder.json(args, options);
  return findings.filter(({ severity }) => severity !== "info").map(({ file, rule }) => `${file} ${rule}`);
}
