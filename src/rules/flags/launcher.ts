import type { Deployment } from "../../model/deployment.js";
import { rolePathOf } from "../../model/engines/connectors.js";
import type { Flag } from "../../model/flags.js";
import type { Worker } from "../../model/worker.js";
import type { Engine } from "../../version/version.js";
import type { Report, Rule } from "../rule.js";

export const FLAG_ENGINES: readonly Engine[] = ["sglang", "vllm"];

const ENGINE_FRONTENDS = ["sglang", "sglang-router", "vllm", "vllm-router"];

/** Whose parser reads the flags: that of Dynamo's worker, or of the engine's own server. */
export function parserOf(worker: Worker, { kubernetes, recipe, launch }: Deployment): "dynamo" | "engine" | undefined {
  if (kubernetes) return "dynamo";
  const frontend = recipe?.frontend?.value;
  if (frontend !== undefined && ENGINE_FRONTENDS.includes(frontend)) return "engine";
  // Beside a sidecar, the engine runs its own server.
  const sidecars = ["dynamo.sidecar", `${rolePathOf(worker)}.sidecar`];
  return frontend === "dynamo" && !sidecars.some((path) => launch?.flag(path)?.value) ? "dynamo" : undefined;
}

/** The hook of a rule that judges each flag by itself. */
export function onFlags(
  check: (flag: Flag, worker: Worker, deployment: Deployment) => Report | undefined,
): Pick<Rule, "engines" | "worker"> {
  return {
    engines: FLAG_ENGINES,
    worker(worker, { deployment, report }) {
      for (const flag of worker.flags) {
        const found = check(flag, worker, deployment);
        if (found) report(found);
      }
    },
  };
}
