import type { Deployment } from "../deployment.js";
import { parallelismOf } from "../engines/profile.js";
import type { Known } from "../setting.js";
import type { Worker } from "../worker.js";
import type { TestMode } from "./test-id.js";

/** The servers of one role that a test starts. */
export interface ServerDemand {
  readonly worker: Worker;
  readonly count: number;
  /** The GPUs that one server uses. */
  readonly world: number;
  /** The largest of the sizes that make up `world`, as the place to report. */
  readonly size: Known<number>;
}

export interface Demand {
  readonly servers: readonly ServerDemand[];
  /** Undefined if the file does not say, as an aggregated file for one node need not. */
  readonly gpusPerNode: Known<number> | undefined;
}

export function isDisaggregatedMode(mode: TestMode): boolean {
  return mode === "e2e" || mode === "gen_only";
}

/** Whether the file makes its `gen_only` test run without prefill workers. */
export function skipsPrefill({ launch }: Deployment): boolean {
  return launch?.text("benchmark.mode")?.value.includes("gen_only_no_context") ?? false;
}

function serversStarted(worker: Worker, deployment: Deployment, mode: TestMode): number | undefined {
  if (mode === "aggregated") return 1;
  if (mode === "ctx_only") return worker.role === "prefill" ? 1 : 0;
  if (mode === "gen_only_no_context") return worker.role === "decode" ? 1 : 0;
  return mode === "gen_only" && worker.role === "prefill" && skipsPrefill(deployment) ? 0 : worker.instances?.value;
}

/** What CI starts for a test (get_hardware_config). Undefined if a size is unknown or impossible. */
export function demandOf(deployment: Deployment, mode: TestMode): Demand | undefined {
  const { workers, launch, placement } = deployment;
  if (workers.length !== (mode === "aggregated" ? 1 : 2)) return undefined;
  const servers: ServerDemand[] = [];
  for (const worker of workers) {
    const count = serversStarted(worker, deployment, mode);
    if (count === 0) continue;
    const sizes = parallelismOf(worker);
    if (!sizes || count === undefined || count < 0 || sizes.factors.some(({ value }) => value < 1)) return undefined;
    // An aggregated entry's world_size wins over its sizes, and the placement has taken it.
    const placed = mode === "aggregated" ? placement?.slots.reduce((sum, { gpus }) => sum + gpus, 0) : undefined;
    const size = sizes.factors.reduce((largest, factor) => (factor.value > largest.value ? factor : largest));
    servers.push({ worker, count, world: placed ?? sizes.world, size });
  }
  const gpusPerNode = placement?.gpusPerNode ?? launch?.number("hardware.gpus_per_node");
  return { servers, gpusPerNode: gpusPerNode && gpusPerNode.value > 0 ? gpusPerNode : undefined };
}

/** Servers never share a node, so `gpus` counts whole nodes. */
export function allocationOf({ servers, gpusPerNode }: Demand): { nodes: number; gpus: number } | undefined {
  if (!gpusPerNode) return undefined;
  const nodes = servers.reduce((sum, { count, world }) => sum + count * Math.ceil(world / gpusPerNode.value), 0);
  return { nodes, gpus: nodes * gpusPerNode.value };
}
