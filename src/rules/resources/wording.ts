import type { Deployment } from "../../model/deployment.js";
import type { Demand } from "../../model/recipe.js";
import type { Worker } from "../../model/worker.js";
import { placesOf } from "../recipe/places.js";
import type { Report } from "../rule.js";
import { countOf, showSetting } from "../wording.js";
import type { RankFault } from "./faults.js";

export function describeRanks(
  worker: Worker,
  { gpus, sizes }: RankFault,
  { recipe }: Deployment,
): Pick<Report, "at" | "related" | "message"> {
  const counted = sizes.factors.filter((factor) => factor.value !== 1);
  const factors = counted.length > 0 ? counted : [sizes.tensor];
  const product = factors.map((factor) => `${factor.name} ${showSetting(factor)}`).join(" x ");
  const role = worker.role && recipe?.roles[worker.role];
  const involved = gpus.entry ? [gpus, ...factors] : [...factors, gpus, role?.workers];
  return {
    ...placesOf(involved, worker.at),
    message: `${worker.name} runs ${countOf(sizes.world, "rank")} (${product}), but each worker gets ${countOf(gpus.value, "GPU")} (${gpus.name})`,
  };
}

/** "3 prefill workers of 4 GPUs". */
export function describeDemand({ role, workers, gpus }: Demand): string {
  return `${countOf(workers, `${role.role} worker`)} of ${countOf(gpus.value, "GPU")}`;
}

/** "3 prefill workers of 4 GPUs need 3 nodes, but resources.prefill_nodes is 1". */
export function describeNeed(demand: Demand): string {
  const { workers, nodesAlone, role } = demand;
  const need = `${workers === 1 ? "needs" : "need"} ${countOf(nodesAlone, "node")}`;
  return `${describeDemand(demand)} ${need}, but ${role.nodes?.name} is ${role.nodes?.value ?? "not set"}`;
}
