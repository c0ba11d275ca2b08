import { cached, oncePer } from "../../common/memo.js";
import type { YamlFile } from "../../model/deployment.js";
import { type MapNode, type Parsed, scalarAt } from "../../yaml/tree.js";
import type { Surroundings } from "../dialect.js";
import { GRAPH_KIND, nameOf, namespaceOf, objectsOf } from "./objects.js";
import { servicesOf } from "./services.js";

/** Values by the name and namespace of a ConfigMap. An object without a namespace may be applied to any. */
class Directory<T> {
  private readonly byKey = new Map<string, T[]>();

  add(configMap: MapNode, value: T): void {
    const name = nameOf(configMap);
    for (const key of [`${namespaceOf(configMap)}/${name}`, `*/${name}`]) {
      cached(this.byKey, key, () => []).push(value);
    }
  }

  /** More than one is ambiguous. */
  candidates(name: string, namespace: string): readonly T[] {
    const loose = namespace === "" || namespace.includes("$") ? "*" : "";
    return this.byKey.get(`${namespace}/${name}`) ?? this.byKey.get(`${loose}/${name}`) ?? [];
  }
}

interface FolderIndex {
  readonly homes: Directory<string>;
  /** For a file with ConfigMaps, the other files whose deployments mount one. */
  readonly users: Map<string, Set<string>>;
}

const folderIndexes = new WeakMap<object, FolderIndex>();

const configMapsIn = oncePer((parsed: Parsed) => {
  const directory = new Directory<MapNode>();
  for (const configMap of objectsOf(parsed, "ConfigMap")) directory.add(configMap, configMap);
  return directory;
});

function only<T>(candidates: readonly T[]): T | undefined {
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** The ConfigMaps that a file's deployments mount, and that the file does not hold itself. */
function wantedBy(file: YamlFile): { name: string; namespace: string }[] {
  return objectsOf(file.parsed, GRAPH_KIND).flatMap((graph) =>
    servicesOf(graph)
      .flatMap(({ volumes }) => volumes.flatMap((volume) => scalarAt(volume, "configMap", "name")?.text ?? []))
      .map((name) => ({ name, namespace: namespaceOf(graph) }))
      .filter(({ name, namespace }) => configMapsIn(file.parsed).candidates(name, namespace).length === 0),
  );
}

/** Built once for a folder. It holds paths and no trees, so that a large folder does not stay in memory. */
function folderIndexOf(file: YamlFile, surroundings: Surroundings): FolderIndex {
  const known = folderIndexes.get(surroundings.folder);
  if (known) return known;
  const index: FolderIndex = { homes: new Directory(), users: new Map() };
  const wishes = [file.source.path, ...surroundings.siblings()].flatMap((path) => {
    const member = path === file.source.path ? file : surroundings.load(path);
    if (!member) return [];
    for (const configMap of objectsOf(member.parsed, "ConfigMap")) index.homes.add(configMap, path);
    return wantedBy(member).map((wish) => ({ ...wish, path }));
  });
  for (const { name, namespace, path } of wishes) {
    const home = only(index.homes.candidates(name, namespace));
    if (home) cached(index.users, home, () => new Set<string>()).add(path);
  }
  folderIndexes.set(surroundings.folder, index);
  return index;
}

export type ConfigMapFinder = (name: string) => MapNode | undefined;

/** Looks in the deployment's own file, then in its folder. Two ConfigMaps of one name are as good as none. */
export function configMapFinder(graph: MapNode, file: YamlFile, surroundings: Surroundings): ConfigMapFinder {
  const namespace = namespaceOf(graph);
  return (name) => {
    const own = configMapsIn(file.parsed).candidates(name, namespace);
    if (own.length > 0) return only(own);
    const path = only(folderIndexOf(file, surroundings).homes.candidates(name, namespace));
    const home = path === undefined ? undefined : surroundings.load(path);
    return home && only(configMapsIn(home.parsed).candidates(name, namespace));
  };
}

/** The siblings whose deployments mount a ConfigMap of this file. */
export function usersOf(file: YamlFile, surroundings: Surroundings): YamlFile[] {
  const paths = folderIndexOf(file, surroundings).users.get(file.source.path) ?? [];
  return [...paths].flatMap((path) => surroundings.load(path) ?? []);
}
