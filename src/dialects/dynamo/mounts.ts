import { posix } from "node:path";
import type { EngineFile } from "../../model/kubernetes.js";
import type { Place } from "../../model/place.js";
import { isHole } from "../../schema/convert.js";
import { child, type Entry, entryOf, itemsAt, mapAt, type Node, type ScalarNode, scalarAt } from "../../yaml/tree.js";
import { roleInName } from "../pairing.js";
import type { Launch } from "./command.js";
import type { ConfigMapFinder } from "./config-maps.js";
import type { Service } from "./services.js";
import { resolvePath } from "./shell/trace.js";

interface Mount {
  readonly at: ScalarNode;
  readonly path: string;
  readonly node: Node;
}

/** The files that a ConfigMap presents in a container, by path. Undefined is a file that is not text. */
interface Listing {
  readonly configMap: string;
  readonly at: Place;
  readonly files: ReadonlyMap<string, Entry | undefined>;
}

/** The operator adds this volume to every pod. */
const OPERATOR_VOLUMES = ["shared-memory"];
/** For these it adds more. */
const FEATURES_WITH_VOLUMES = ["checkpoint", "failover", "gpuMemoryService", "experimental"];

function mountsOf({ container, claims }: Service): Mount[] {
  return [...itemsAt(container, "volumeMounts"), ...claims].flatMap((node) => {
    const at = scalarAt(node, "mountPath") ?? scalarAt(node, "mountPoint");
    return at ? [{ at, path: posix.resolve("/", at.text), node }] : [];
  });
}

function listingOf({ node, path }: Mount, volume: Node | undefined, find: ConfigMapFinder): Listing | undefined {
  const name = scalarAt(volume, "configMap", "name")?.text;
  const configMap = name === undefined || child(node, "subPathExpr") ? undefined : find(name);
  const data = entryOf(configMap, "data");
  const texts = mapAt(data?.value)?.entries;
  const subPath = scalarAt(node, "subPath");
  if (name === undefined || !data || !texts || (subPath && isHole(subPath))) return undefined;
  const binaries = mapAt(configMap, "binaryData")?.entries ?? new Map();
  const items = itemsAt(volume, "configMap", "items");
  const presented =
    items.length > 0
      ? items.map((item) => ({ key: scalarAt(item, "key")?.text ?? "", name: scalarAt(item, "path")?.text ?? "" }))
      : [...texts.keys(), ...binaries.keys()].map((key) => ({ key, name: key }));
  if (presented.some((file) => /[${<]/.test(file.key + file.name))) return undefined;
  const files = new Map<string, Entry | undefined>();
  for (const { key, name: inVolume } of presented) {
    const relative = posix.relative(posix.resolve("/", subPath?.text ?? ""), posix.resolve("/", inVolume));
    const exists = texts.has(key) || binaries.has(key);
    if (exists && !relative.startsWith("..")) files.set(posix.resolve(path, relative), texts.get(key));
  }
  return { configMap: name, at: data.key, files };
}

/** Follows the path that a flag names through the container's mounts. */
export function locateEngineFile(
  flag: string,
  at: ScalarNode,
  launch: Launch,
  service: Service,
  find: ConfigMapFinder,
): EngineFile {
  const path = isHole(at) || at.text.startsWith("~") ? undefined : resolvePath(launch.directory, at.text);
  const unknown = { kind: "unknown", flag, at, path: path ?? at.text } as const;
  const mounts = mountsOf(service);
  if (path === undefined) return unknown;
  const volumes = new Map(service.volumes.map((volume) => [scalarAt(volume, "name")?.text, volume]));
  const list = (mount: Mount): Listing | undefined =>
    listingOf(mount, volumes.get(scalarAt(mount.node, "name")?.text), find);
  const [covering] = mounts
    .filter((mount) => `${path}/`.startsWith(mount.path === "/" ? "/" : `${mount.path}/`))
    .sort((a, b) => b.path.length - a.path.length);
  if (covering) {
    const listing = list(covering);
    const entry = listing?.files.get(path);
    if (entry) return { kind: "found", flag, at, path, entry, namedFor: roleInName(entry.name)?.role };
    if (!listing || listing.files.has(path)) return unknown;
    return {
      kind: "absent",
      flag,
      at,
      path,
      configMap: listing.configMap,
      listAt: listing.at,
      paths: [...listing.files.keys()],
    };
  }
  const name = posix.basename(path);
  // A script may copy or render the mounted file to that path.
  if (launch.preamble.includes(name) || mounts.some((mount) => isHole(mount.at))) return unknown;
  for (const mount of mounts) {
    const files = launch.preamble.includes(mount.path) ? [] : (list(mount)?.files.keys() ?? []);
    const mountedAs = [...files].find((file) => posix.basename(file) === name);
    if (mountedAs) return { kind: "elsewhere", flag, at, path, mountedAs, mountAt: mount.at };
  }
  return unknown;
}

export function volumeNamesOf({ volumes, claims }: Service): string[] {
  return [...volumes, ...claims].flatMap((volume) => scalarAt(volume, "name")?.text ?? []);
}

export function undefinedVolumesOf(service: Service): ScalarNode[] {
  const names = volumeNamesOf(service);
  if (names.some((name) => /[${<]/.test(name)) || FEATURES_WITH_VOLUMES.some((key) => child(service.node, key)))
    return [];
  const cache = scalarAt(service.node, "compilationCache", "pvcName")?.text;
  const defined = new Set([...names, ...OPERATOR_VOLUMES, cache]);
  return itemsAt(service.container, "volumeMounts")
    .flatMap((mount) => scalarAt(mount, "name") ?? [])
    .filter((name) => !defined.has(name.text) && !isHole(name));
}
