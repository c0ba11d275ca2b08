import type { Deployment } from "../../model/deployment.js";
import { environmentFromMap } from "../../model/environment.js";
import type { Options } from "../../model/options.js";
import type { Count, Recipe, RecipeRole } from "../../model/recipe.js";
import { derived, implied, type Known } from "../../model/setting.js";
import type { Role } from "../../model/worker.js";
import { isHole } from "../../schema/convert.js";

type Roles = Recipe["roles"];

function countAt(launch: Options, path: string): Count {
  const setting = launch.get(path);
  if (setting.origin === "unknown") return undefined;
  const { value } = setting;
  if (value === null || (typeof value === "number" && Number.isFinite(value))) return derived(setting, value);
  return path === "roles.decode.nodes" && /^\s*colocate\s*$/i.test(String(value)) ? derived(setting, 0) : undefined;
}

export function gpusPerNodeOf(launch: Options): Known<number> | undefined {
  const size = launch.number("resources.gpus_per_node");
  return Number.isFinite(size?.value) ? size : undefined;
}

/** A name, or a map with a `type`. A job that names no engine runs SGLang. */
function engineAt(launch: Options, paths: readonly string[]): Known<string> | undefined {
  const path = paths.find((each) => launch.entry(each));
  if (path) return launch.text(path) ?? launch.text(`${path}.type`);
  const isInDoubt = launch.faults.some((fault) => fault.kind === "unknown-key" && !fault.path.includes("."));
  return isInDoubt || !launch.map ? undefined : implied("backend.type", "sglang", launch.at);
}

function roleOf(launch: Options, role: Role): RecipeRole {
  const short = role === "aggregated" ? "agg" : role;
  const block = `roles.${short}`;
  const engine = engineAt(launch, [`${block}.engine`, "engine", "backend"]);
  const [nodes, workers, gpus, configKey, variables] = launch.mayBeSet("roles")
    ? [`${block}.nodes`, `${block}.workers`, `${block}.gpus`, `${block}.args`, `${block}.env`]
    : [
        `resources.${short}_nodes`,
        `resources.${short}_workers`,
        `resources.gpus_per_${short}`,
        `backend.${engine?.value}_config.${role}`,
        `backend.${role}_environment`,
      ];
  const config = launch.entry(configKey);
  return {
    role,
    nodes: countAt(launch, nodes),
    workers: countAt(launch, workers),
    gpus: countAt(launch, gpus),
    engine,
    configKey,
    config: config?.value.kind === "map" && !isHole(config.value) ? config : undefined,
    environment: environmentFromMap(launch.entry(variables)?.value),
  };
}

export function rolesOf(launch: Options): Roles {
  return {
    prefill: roleOf(launch, "prefill"),
    decode: roleOf(launch, "decode"),
    aggregated: roleOf(launch, "aggregated"),
  };
}

/** A node count for either side makes a job disaggregated, even 0. */
export function layoutOf({ prefill, decode }: Roles): Deployment["layout"] {
  const counts = [prefill.nodes, decode.nodes];
  if (counts.some((count) => typeof count?.value === "number")) return "disaggregated";
  // With workers but no nodes, the launcher starts them and fails; neither layout describes that.
  return counts.includes(undefined) || prefill.workers?.value || decode.workers?.value ? "unknown" : "aggregated";
}

/** The GPUs that one worker of a role gets. If the recipe does not write them, the name is how they are worked out. */
export function gpusOf(roles: Roles, role: Role, perNode: Known<number> | undefined): Known<number> | undefined {
  const { gpus, nodes, workers } = roles[role];
  if (!gpus) return undefined;
  if (gpus.value !== null) return derived(gpus, gpus.value);
  if (!nodes || !workers) return undefined;
  if (role === "decode" && nodes.value === 0 && workers.value) return gpusOf(roles, "prefill", perNode);
  if (!perNode || !nodes.value || !workers.value) return perNode;
  const last = (setting: Known<unknown>): string => setting.name.replace(/^resources\./, "");
  const name = `${last(nodes)} ${nodes.value} x ${last(perNode)} ${perNode.value} / ${last(workers)} ${workers.value}`;
  return { ...derived(nodes, Math.floor((nodes.value * perNode.value) / workers.value), name), entry: undefined };
}
