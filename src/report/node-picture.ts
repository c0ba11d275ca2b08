import type { DeploymentFacts, SlotFacts } from "../inspect/describe.js";
import { tableLines } from "./table.js";

const MOST_ROWS = 24;
/** Beyond this, a cell for each GPU does not fit a line. */
const MOST_GPUS_PER_NODE = 16;

function labelOf({ role, instance }: SlotFacts): string {
  return `${(role ?? "worker").charAt(0).toUpperCase()}${instance}`;
}

/** One row for each node, or run of like nodes, with a cell for each GPU. */
export function nodePicture({ placement, nodes, gpusPerNode }: DeploymentFacts): string[] {
  if (!placement || !nodes || !gpusPerNode || gpusPerNode > MOST_GPUS_PER_NODE) return [];
  const cellsByNode = new Map<number, string[]>();
  for (const slot of placement) {
    const cells = cellsByNode.get(slot.node) ?? Array<string>(gpusPerNode).fill(".");
    cellsByNode.set(slot.node, cells);
    for (let gpu = slot.firstGpu; gpu < Math.min(slot.firstGpu + slot.gpus, gpusPerNode); gpu++) {
      cells[gpu] = cells[gpu] === "." ? labelOf(slot) : `${cells[gpu]}+${labelOf(slot)}`;
    }
  }
  // A row starts wherever a node may differ from the one before it.
  const used = [...cellsByNode.keys()];
  const end = Math.max(nodes, ...used.map((node) => node + 1));
  const starts = [...new Set([0, nodes, ...used, ...used.map((node) => node + 1)])]
    .filter((node) => node < end)
    .sort((a, b) => a - b);
  const rowOf = (node: number): string[] => [
    ...(cellsByNode.get(node) ?? Array<string>(gpusPerNode).fill(".")),
    node < nodes ? "" : "(not allocated)",
  ];
  const firsts = starts.filter((node) => node === 0 || rowOf(node).join() !== rowOf(node - 1).join());
  const rows = firsts.slice(0, MOST_ROWS).map((first, index) => {
    const last = (firsts[index + 1] ?? end) - 1;
    return [first === last ? `node ${first}` : `nodes ${first}-${last}`, ...rowOf(first)];
  });
  const hidden = firsts[MOST_ROWS];
  return [...tableLines(rows), ...(hidden === undefined ? [] : [`  and ${end - hidden} more nodes`])];
}
