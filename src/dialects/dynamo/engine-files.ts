import { groupBy } from "../../common/group.js";
import { type Deployment, deploymentOf } from "../../model/deployment.js";
import type { EngineFile } from "../../model/kubernetes.js";
import type { Worker } from "../../model/worker.js";
import { isHole } from "../../schema/convert.js";
import { workerShape } from "../../schema/shape.js";
import { parseEmbedded } from "../../yaml/embedded.js";
import { type Entry, type MapNode, mapAt, type Parsed, type ScalarNode } from "../../yaml/tree.js";
import type { Surroundings } from "../dialect.js";
import { liftWorker } from "../lift-worker.js";
import { roleInName } from "../pairing.js";
import { topKeysOf } from "../top-keys.js";
import { trtllmWorker } from "../trtllm-worker.js";
import { objectsOf } from "./objects.js";

/** What keeps a template from parsing: Helm's or Jinja's marks, or a variable alone on its line or in brackets. */
const TEMPLATE_MARK = /^[^#\n]*?(?:\{[{%]-? ?[\w.$]|: [[{][^\]}\n]{0,200}\$\{\w)|^ *\$\{\w+\} *$/m;

/** The YAML under a ConfigMap's key. Undefined if it is no text, or a template that has yet to be rendered. */
export function parseEngineFile({ value }: Entry): Parsed | undefined {
  if (value.kind !== "scalar") return undefined;
  const parsed = parseEmbedded(value);
  return parsed.problem && TEMPLATE_MARK.test(value.text) ? undefined : parsed;
}

export type FileLocator = (flag: string, path: ScalarNode) => EngineFile;

/** The file that a flag names. `map` is undefined unless it was found, and holds a map. */
export function loadEngineFile(
  flag: string,
  path: ScalarNode | undefined,
  locate: FileLocator,
): { engineFile: EngineFile | undefined; included: Parsed | undefined; map: MapNode | undefined } {
  const engineFile = path?.text ? locate(flag, path) : undefined;
  const included = engineFile?.kind === "found" ? parseEngineFile(engineFile.entry) : undefined;
  const map = mapAt(included?.documents[0]);
  return { engineFile, included, map: map && !isHole(map) ? map : undefined };
}

function keysInText({ value }: Entry): Set<string> {
  return value.kind === "scalar" ? topKeysOf(value.text) : new Set();
}

function isPlainlyEngineFile(entry: Entry): boolean {
  const source = { path: entry.name, text: "" };
  if (!trtllmWorker.resembles(keysInText(entry), source)) return false;
  const parsed = parseEngineFile(entry);
  return parsed !== undefined && (parsed.problem !== undefined || trtllmWorker.recognises({ source, parsed }));
}

/** The ConfigMap entries of a file that hold options of TensorRT-LLM, or might if a deployment says so. */
export function engineFilesIn(parsed: Parsed): Entry[] {
  const isOption = (key: string): boolean => key.includes("_") && workerShape("trtllm").property(key) !== undefined;
  return objectsOf(parsed, "ConfigMap")
    .flatMap((configMap) => [...(mapAt(configMap, "data")?.entries.values() ?? [])])
    .filter((entry) => {
      const keys = /\.ya?ml$|^[^.]*$/i.test(entry.name) ? [...keysInText(entry)] : [];
      return keys.length > 0 && (keys.every(isOption) || isPlainlyEngineFile(entry));
    });
}

function workerOf(entry: Entry, surroundings: Surroundings): Worker {
  const role = roleInName(entry.name)?.role;
  const root = parseEngineFile(entry)?.documents[0];
  // Flags and overrides that we cannot see may add any option.
  const parts = { role, name: role ?? entry.name, at: entry.key, root, maybeSupplied: () => true };
  return liftWorker({ engine: "trtllm", ...parts }, surroundings);
}

/** Engine files that no deployment in sight loads. Two whose names differ only in the role are a pair. */
export function liftUnused(entries: readonly Entry[], surroundings: Surroundings): Deployment[] {
  const groups = groupBy(entries.filter(isPlainlyEngineFile), (entry) => roleInName(entry.name)?.rest ?? entry);
  const isPair = (group: readonly Entry[]): boolean =>
    group.length === 2 && new Set(group.map(({ name }) => roleInName(name)?.role)).size === 2;
  return [...groups.values()]
    .flatMap((group) => (isPair(group) ? [group] : group.map((entry) => [entry])))
    .flatMap((group) => {
      const workers = group.map((entry) => workerOf(entry, surroundings));
      const included = group.flatMap((entry) => parseEngineFile(entry) ?? []);
      const layout = workers.length === 2 ? "disaggregated" : "unknown";
      return workers[0] ? [deploymentOf({ at: workers[0].at, layout, workers, included })] : [];
    });
}
