import { parse as parsePath } from "node:path";
import { type Deployment, deploymentOf, type Workload } from "../../model/deployment.js";
import { environmentFromMap } from "../../model/environment.js";
import { effectiveFlags, type Flag, resolveFlag } from "../../model/flags.js";
import { Options } from "../../model/options.js";
import { derived } from "../../model/setting.js";
import { ROLES, type Role, type Worker } from "../../model/worker.js";
import { shapeOf, workerShape } from "../../schema/shape.js";
import { isFullVersion } from "../../version/images.js";
import type { KnownVersion } from "../../version/release.js";
import { type Engine, isEngine } from "../../version/version.js";
import { child, entryOf, type MapNode, type Node, scalarAt } from "../../yaml/tree.js";
import type { Surroundings } from "../dialect.js";
import { liftWorker, versionOfImage } from "../lift-worker.js";

function pinnedVersion(root: Node, engine: Engine, surroundings: Surroundings): KnownVersion | undefined {
  const stated = scalarAt(root, "identity", "frameworks", engine === "trtllm" ? "tensorrt_llm" : engine)?.text;
  if (stated && isFullVersion(stated)) return { version: stated.replace(/^v/, ""), origin: "identity" };
  return (
    versionOfImage(scalarAt(root, "model", "container")?.text, engine, surroundings) ??
    versionOfImage(scalarAt(root, "identity", "container", "image")?.text, engine, surroundings)
  );
}

/** In the order that the launcher passes them. */
function flagsOf(map: MapNode, engine: Engine): Flag[] {
  return [...map.entries.values()]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => ({
      entry,
      ...resolveFlag(entry.name, workerShape(engine)),
      passed: !(entry.value.kind === "scalar" && (entry.value.value === null || entry.value.value === false)),
    }));
}

function workerOf(root: Node, launch: Options, engine: Engine, role: Role, surroundings: Surroundings): Worker[] {
  const entry = entryOf(child(root, "backend", `${engine}_config`), role);
  if (entry?.value.kind !== "map") return [];
  const flags = engine === "trtllm" ? [] : flagsOf(entry.value, engine);
  const parts = {
    engine,
    role,
    at: entry.key,
    root: engine === "trtllm" ? entry.value : effectiveFlags(entry.value, flags),
    flags,
    image: launch.text("model.container"),
    pinned: pinnedVersion(root, engine, surroundings),
    instances: launch.number(`resources.${role === "aggregated" ? "agg" : role}_workers`),
    environment: [
      ...environmentFromMap(child(root, "backend", `${role}_environment`)),
      ...environmentFromMap(child(root, "environment")),
    ],
  };
  return [liftWorker(parts, surroundings)];
}

function workloadsOf(launch: Options): Workload[] {
  if (launch.text("benchmark.type")?.value !== "sa-bench") return [];
  const listed = launch.text("benchmark.concurrencies");
  const split = listed && /^\d+(x\d+)*$/.test(listed.value) ? listed.value.split("x").map(Number) : undefined;
  return [
    {
      inputLength: launch.number("benchmark.isl"),
      outputLength: launch.number("benchmark.osl"),
      lengths: "nominal",
      concurrencies: listed && split ? derived(listed, split) : launch.numbers("benchmark.concurrencies"),
      requests: undefined,
      generationOnly: false,
      dataset: undefined,
      name: undefined,
    },
  ];
}

export function liftJob(root: Node, surroundings: Surroundings): Deployment {
  const shape = shapeOf("srt-slurm", "recipe");
  const launch = new Options({ root, shape, at: root, knowledge: surroundings.knowledge(shape.file) });
  const engine = launch.text("backend.type")?.value;
  const isDisaggregated = launch.written("resources.prefill_nodes") ?? launch.written("resources.decode_nodes");
  return deploymentOf({
    at: entryOf(root, "resources")?.key ?? root,
    layout: isDisaggregated ? "disaggregated" : "aggregated",
    workers: isEngine(engine) ? ROLES.flatMap((role) => workerOf(root, launch, engine, role, surroundings)) : [],
    workloads: workloadsOf(launch),
    labels: [{ kind: "file", text: parsePath(root.source.path).name, at: undefined }],
    launch,
    recipe: { frontend: launch.text("frontend.type") },
  });
}
