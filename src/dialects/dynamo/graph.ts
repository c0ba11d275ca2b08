import { type Deployment, deploymentOf, pairsOf, type YamlFile } from "../../model/deployment.js";
import type { Environment } from "../../model/environment.js";
import type { Component } from "../../model/kubernetes.js";
import { Options } from "../../model/options.js";
import { derived, implied, type Known } from "../../model/setting.js";
import type { Role, Worker } from "../../model/worker.js";
import { isHole } from "../../schema/convert.js";
import { shapeOf } from "../../schema/shape.js";
import { dynamoVersionIn, isFullVersion } from "../../version/images.js";
import { type Engine, isEngine } from "../../version/version.js";
import { child, type Entry, entryOf, itemsAt, type MapNode, mapAt, scalarAt } from "../../yaml/tree.js";
import type { Surroundings } from "../dialect.js";
import { liftWorker } from "../lift-worker.js";
import { MAX_COMMAND_TEXT, MAX_PAIRS, MAX_SERVERS, refused } from "../limits.js";
import { CommandReader, type Launch } from "./command.js";
import { type ConfigMapFinder, configMapFinder } from "./config-maps.js";
import type { FileLocator } from "./engine-files.js";
import { flagSettings } from "./engine-flags.js";
import { type EngineSettings, UNKNOWN_SETTINGS } from "./engine-settings.js";
import { locateEngineFile, undefinedVolumesOf, volumeNamesOf } from "./mounts.js";
import { GRAPH_KIND, nameOf, objectsOf } from "./objects.js";
import { declaredRoleOf, flagText, modeFaultsOf, modeOf, roleSettler, writtenAs } from "./roles.js";
import { type Service, servicesOf } from "./services.js";
import { Allowance } from "./shell/expand.js";
import { isUnknown, nodeOf } from "./shell/text.js";
import { trtllmSettings } from "./trtllm-settings.js";

/** A service whose command has been read, before the roles are settled. */
interface Draft extends Omit<Component, "worker"> {
  readonly service: Service;
  readonly launch: Launch | undefined;
  readonly settings: EngineSettings;
}

function countIn(entry: Entry | undefined): Known<number> | undefined {
  const text = scalarAt(entry?.value)?.text ?? "";
  return entry && /^\d{1,9}$/.test(text) ? writtenAs(entry, Number(text)) : undefined;
}

function podsOf({ node }: Service): number | undefined {
  const multinode = child(node, "multinode");
  if (!multinode || (multinode.kind === "scalar" && multinode.value === null)) return 1;
  if (multinode.kind !== "map" || isHole(multinode)) return undefined;
  return multinode.entries.has("nodeCount") ? countIn(entryOf(multinode, "nodeCount"))?.value || undefined : 2;
}

function imageOf({ container }: Service): Known<string> | undefined {
  const entry = entryOf(container, "image");
  const text = scalarAt(entry?.value)?.text;
  return entry && text ? writtenAs(entry, text) : undefined;
}

function environmentOf({ service, launch }: Draft): Environment {
  const declared = new Map(service.variables.flat().map((item) => [scalarAt(item, "name")?.text, item]));
  return [...(launch?.variables ?? [])].map(([name, text]) => ({
    name,
    value: text && !isUnknown(text) ? text.text : undefined,
    at: text ? nodeOf(text, name) : (declared.get(name) ?? service.at),
    entry: undefined,
  }));
}

function settingsOf(launch: Launch, service: Service, find: ConfigMapFinder): EngineSettings {
  const locate: FileLocator = (flag, path) => locateEngineFile(flag, path, launch, service, find);
  return launch.engine === "trtllm"
    ? trtllmSettings(launch, locate)
    : flagSettings(launch, locate, podsOf(service) !== 1);
}

function draftOf(service: Service, allowance: Allowance, find: ConfigMapFinder): Draft {
  // Beside a sidecar, the main container runs the engine's own server.
  const reader = child(service.node, "dynamoSidecar") ? undefined : new CommandReader(service, allowance);
  const launch = reader?.launch;
  const settings = launch ? settingsOf(launch, service, find) : UNKNOWN_SETTINGS;
  const image = imageOf(service);
  const stated = scalarAt(service.node, "runtimeVersionOverride")?.text ?? "";
  return {
    service,
    launch,
    settings,
    name: service.name,
    at: service.at,
    isComplete: image !== undefined,
    dynamoVersion: isFullVersion(stated) ? stated : image && dynamoVersionIn(image.value),
    declaredRole: declaredRoleOf(service),
    module: launch && { ...implied(launch.module.text, launch.engine, nodeOf(launch.module)), origin: "written" },
    mode: launch && modeOf(launch, settings),
    servedModelName: flagText(settings, "served-model-name"),
    commandFaults: reader && launch ? [...reader.faults, ...settings.faults, ...modeFaultsOf(launch, settings)] : [],
    undefinedVolumes: undefinedVolumesOf(service),
    volumeNames: volumeNamesOf(service),
    engineFile: settings.engineFile,
    overriddenFlags: settings.overriddenFlags ?? [],
    override: settings.override,
  };
}

function workerOf(draft: Draft, engine: Engine, role: Role | undefined, surroundings: Surroundings): Worker {
  const { service, settings } = draft;
  const pods = podsOf(service);
  const perPod = settings.mayBeReplaced ? undefined : countIn(service.gpuCounts[0]);
  const replicas = entryOf(service.node, "replicas");
  const parts = {
    engine,
    role,
    name: role && role !== "aggregated" ? role : service.name,
    at: service.at,
    root: settings.root,
    flags: settings.flags ?? [],
    maybeSupplied: settings.maybeSupplied,
    image: imageOf(service),
    instances: replicas ? countIn(replicas) : implied("replicas", 1, service.at),
    gpus: perPod?.value && pods ? derived(perPod, perPod.value * pods) : undefined,
    nodes: pods,
    environment: environmentOf(draft),
  };
  return liftWorker(parts, surroundings);
}

function liftGraph(graph: MapNode, drafts: readonly Draft[], surroundings: Surroundings): Deployment {
  const at = scalarAt(graph, "metadata", "name") ?? entryOf(graph, "kind") ?? graph;
  const launch = new Options({
    root: graph,
    shape: shapeOf("dynamo"),
    at,
    knowledge: surroundings.knowledge("dynamo"),
  });
  const framework = launch.text("spec.backendFramework");
  const roleOf = roleSettler(drafts);
  const components = drafts.map((draft): Component => {
    const { service, launch: _launch, settings: _settings, ...facts } = draft;
    const isWorker = draft.declaredRole && mapAt(service.container) && !child(service.node, "dynamoSidecar");
    const engine = draft.module?.value ?? (isWorker ? framework?.value : undefined);
    const isLifted = isEngine(engine) && draft.mode?.value !== "other";
    return { ...facts, worker: isLifted ? workerOf(draft, engine, roleOf(draft), surroundings) : undefined };
  });
  const workers = components.flatMap(({ worker }) => worker ?? []);
  const roles = new Set(workers.map(({ role }) => role));
  const isAggregated = roles.size === 1 && roles.has("aggregated");
  return deploymentOf({
    name: nameOf(graph),
    at,
    layout: roles.has("prefill") || roles.has("decode") ? "disaggregated" : isAggregated ? "aggregated" : "unknown",
    workers,
    launch,
    included: [...new Set(drafts.flatMap(({ settings }) => settings.included ?? []))],
    kubernetes: { framework, components },
  });
}

function commandLengthOf({ container }: Service): number {
  const words = [...itemsAt(container, "command"), ...itemsAt(container, "args")];
  return words.reduce((length, word) => length + 1 + (scalarAt(word)?.text.length ?? 0), 0);
}

/** One deployment for each DynamoGraphDeployment of a file. */
export function liftGraphs(file: YamlFile, surroundings: Surroundings): Deployment[] {
  const allowance = new Allowance(Math.min(2 ** 18 + 4 * file.source.text.length, 2 * MAX_COMMAND_TEXT));
  const graphs = objectsOf(file.parsed, GRAPH_KIND).map((graph) => ({ graph, services: servicesOf(graph) }));
  const all = graphs.flatMap(({ services }) => services);
  const excess = all[MAX_SERVERS];
  if (excess) return refused(excess.at, `the file has more than ${MAX_SERVERS} services`);
  let length = 0;
  for (const service of all) {
    length += commandLengthOf(service);
    if (length > MAX_COMMAND_TEXT) {
      return refused(service.at, `the file's container commands are longer than ${MAX_COMMAND_TEXT / 1024} KiB`);
    }
  }
  const deployments = graphs.map(({ graph, services }) => {
    const find = configMapFinder(graph, file, surroundings);
    const drafts = services.map((service) => draftOf(service, allowance, find));
    return liftGraph(graph, drafts, surroundings);
  });
  let pairs = 0;
  for (const deployment of deployments) {
    pairs += pairsOf(deployment).length;
    if (pairs > MAX_PAIRS)
      return refused(deployment.at, `the file has more than ${MAX_PAIRS} pairs of a prefill and a decode service`);
  }
  return deployments;
}
