import { merge, perfSanityFile, recipeFile, yaml } from "../../support/configs.js";
import { findingsOf } from "../../support/lint.js";

/** One rule's findings as "severity: message". */
export function linesOf(rule, files, version) {
  const target = version ? `trtllm@${version}` : [];
  return findingsOf(rule, files, { target }).map(({ severity, message }) => `${severity}: ${message}`);
}

/** A perf-sanity file whose decode worker has these options. It has 4 tensor ranks and a batch size of 32. */
export function decodeFile(decode, concurrency = 16, instances = 1) {
  const changes = { benchmark: { concurrency_list: String(concurrency) }, hardware: { num_gen_servers: instances } };
  return perfSanityFile({ decode }, changes);
}

/** A stand-alone worker file, where flags may supply the sizes. */
export function standAlone(options) {
  return yaml(merge({ print_iter_log: true }, options));
}

/** A recipe in which one role has these flags. Each role has one node of 4 GPUs. */
export function flagFile(engine, role, flags, changes) {
  const base = { "tensor-parallel-size": 4 };
  return recipeFile(engine, { prefill: base, decode: base, [role]: { ...base, ...flags } }, changes);
}
