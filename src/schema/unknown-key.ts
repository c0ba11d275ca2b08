import type { Entry, MapNode } from "../yaml/tree.js";
import type { UnknownKey } from "./faults.js";
import type { Shape } from "./shape.js";
import { nearMiss } from "./spelling.js";

const placesByRoot = new WeakMap<Shape, Map<string, string[]>>();

/** Every path at which each key name occurs below a root. */
function placesOfKeys(root: Shape): Map<string, string[]> {
  let places = placesByRoot.get(root);
  if (!places) {
    places = new Map();
    collectPlaces(root, "", places);
    placesByRoot.set(root, places);
  }
  return places;
}

function collectPlaces(shape: Shape, prefix: string, places: Map<string, string[]>): void {
  for (const name of shape.keys) {
    const child = shape.property(name);
    if (!child || child.schema["x-removed"]) continue;
    places.set(name, [...(places.get(name) ?? []), prefix + name]);
    if (!child.schema["x-engine"]) collectPlaces(child, `${prefix}${name}.`, places);
  }
}

/** Steps up and down the tree from the map at `prefix` to the map that holds `path`. */
function stepsBetween(prefix: string, path: string): number {
  const [from, to] = [prefix.split(".").slice(0, -1), path.split(".").slice(0, -1)];
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return from.length + to.length - 2 * shared;
}

interface Surroundings {
  readonly root: Shape;
  readonly shape: Shape;
  readonly map: MapNode;
  /** The path of the map, with its final dot. */
  readonly prefix: string;
  /** Keys that the format allows beside those of `shape`. */
  readonly neighbours: readonly string[];
}

/** Works out what an unlisted key was meant to be. */
export function diagnoseUnknownKey(entry: Entry, { root, shape, map, prefix, neighbours }: Surroundings): UnknownKey {
  const fault = { kind: "unknown-key", path: prefix + entry.name, entry, map, shape } as const;
  const elsewhere = prefix.includes("[") ? [] : (placesOfKeys(root).get(entry.name) ?? []);
  const nearest = Math.min(...elsewhere.map((path) => stepsBetween(prefix, path)));
  const misplaced = elsewhere.filter((path) => stepsBetween(prefix, path) === nearest);
  const spelling = slipIn(shape, entry.name, neighbours);
  // A key that is right as it is spelt, one level off, is likelier than a slip.
  if (spelling && nearest > 1) return { ...fault, cause: "spelling", meant: [prefix + spelling] };
  if (misplaced.length > 0) return { ...fault, cause: "depth", meant: misplaced };
  return { ...fault, cause: "unlisted", meant: [] };
}

const slipsByShape = new WeakMap<Shape, Map<string, string | undefined>>();
const KEPT_SLIPS = 10_000;

/** Remembered, since every job or server of a file may repeat a key. */
function slipIn(shape: Shape, name: string, neighbours: readonly string[]): string | undefined {
  const slips = slipsByShape.get(shape) ?? new Map<string, string | undefined>();
  slipsByShape.set(shape, slips);
  const key = `${name}\0${neighbours}`;
  if (!slips.has(key)) {
    if (slips.size >= KEPT_SLIPS) slips.clear();
    slips.set(key, nearMiss(name, [...namesOf(shape), ...neighbours]));
  }
  return slips.get(key);
}

const namesByShape = new WeakMap<Shape, readonly string[]>();

function namesOf(shape: Shape): readonly string[] {
  let names = namesByShape.get(shape);
  if (!names) {
    const aliases = shape.loader === "argparse" ? shape.keys.flatMap((key) => aliasesOf(shape, key)) : [];
    names = [...shape.keys, ...aliases];
    namesByShape.set(shape, names);
  }
  return names;
}

function aliasesOf(shape: Shape, key: string): string[] {
  const { "x-aliases": aliases = [], "x-negatable": negatable } = shape.schema.properties?.[key] ?? {};
  return negatable ? [...aliases, `no-${key}`] : [...aliases];
}
