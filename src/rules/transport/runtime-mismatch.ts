import { RUNTIME, type Transceiver, transceiverOf } from "../../model/engines/transceiver.js";
import type { Place } from "../../model/place.js";
import type { Worker } from "../../model/worker.js";
import { setIn } from "../../yaml/edit.js";
import { pairExample } from "../examples.js";
import type { Rule } from "../rule.js";

interface Side extends Transceiver {
  readonly worker: Worker;
}

function describe({ runtime, resolvedRuntime, worker }: Side): string {
  if (!resolvedRuntime)
    return `leaves it to the ${worker.release.known || runtime.entry ? "model" : "version and the model"}`;
  return runtime.value === resolvedRuntime && runtime.entry
    ? `uses ${resolvedRuntime}`
    : `gets ${resolvedRuntime} by default`;
}

function placeOf({ runtime, backend }: Side): Place {
  return runtime.entry ? runtime.at : backend.at;
}

/** Left open by the file, as opposed to unknown because of a template or another fault. */
function isOpen({ runtime, worker }: Side): boolean {
  return runtime.entry ? runtime.value === "auto" : !worker.options.mayBeSet(RUNTIME);
}

const block = (runtime: string): string =>
  `cache_transceiver_config:\n  backend: NIXL\n  transceiver_runtime: ${runtime}`;

export const runtimeMismatch: Rule = {
  id: "runtime-mismatch",
  severity: "error",
  summary: "Prefill and decode end up with different transceiver runtimes",
  explanation: `
    The C++ and Python transceivers speak different protocols. Both workers start and look healthy, and the first
    request fails. An omitted runtime is resolved by the worker's version, and \`null\` means C++.

    It is a warning if one side is pinned and the other leaves the choice to the model or to an unknown version.
    The fix gives the open side the pinned side's runtime. It needs \`--unsafe-fixes\`.`,
  evidence: ["TensorRT-LLM `docs/source/developer-guide/kv-transfer.md` (1.3 and 1.4)"],
  example: { bad: pairExample(block("CPP"), block("PYTHON")), good: pairExample(block("PYTHON")) },
  fixable: true,
  engines: ["trtllm"],

  pair(pair, { report }) {
    if (transceiverOf(pair.prefill)?.resolvedRuntime === transceiverOf(pair.decode)?.resolvedRuntime) return;
    const [prefill, decode] = [pair.prefill, pair.decode].map((worker) => {
      const transceiver = transceiverOf(worker);
      return transceiver && { ...transceiver, worker };
    });
    if (!prefill || !decode) return;
    const isPrefillOdd = !prefill.resolvedRuntime || (!prefill.runtime.entry && decode.resolvedRuntime !== undefined);
    const [odd, other] = isPrefillOdd ? [prefill, decode] : [decode, prefill];
    const isSure = odd.resolvedRuntime !== undefined;
    // nixl-requires-runtime already asks for the missing key.
    if (!isSure && (!isOpen(odd) || (odd.backend.value === "NIXL" && !odd.runtime.entry))) return;
    const { map } = odd.worker.options;
    const runtime = other.runtime.entry && isOpen(odd) ? other.resolvedRuntime : undefined;
    report({
      at: placeOf(odd),
      severity: isSure ? undefined : "warning",
      message: `transceiver_runtime ${isSure ? "differs" : "may differ"}: ${odd.worker.name} ${describe(odd)}, but ${other.worker.name} ${describe(other)}`,
      label: odd.worker.name,
      related: [{ at: placeOf(other), message: other.worker.name }],
      help: `${isSure ? "Both" : "If it does, both"} workers start, and the first request fails. Set transceiver_runtime alike on both.`,
      fix: map &&
        runtime && {
          description: `Set transceiver_runtime: ${runtime}`,
          safe: false,
          edits: setIn(map, RUNTIME.split("."), runtime, odd.backend.entry),
        },
    });
  },
};
