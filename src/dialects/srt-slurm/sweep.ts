import type { SweepFault } from "../../model/recipe.js";
import { isHole } from "../../schema/convert.js";
import { closest } from "../../schema/spelling.js";
import { scalarFrom, spanIn } from "../../yaml/embedded.js";
import { type Entry, type MapNode, mapAt, type Node, pathOf, type ScalarNode, withEntries } from "../../yaml/tree.js";
import { without } from "../lift-worker.js";
import { sizeOf } from "./limits.js";
import { sealed, withOwnValue } from "./merge.js";

const PLACEHOLDER = /(?<!\$)\{([A-Za-z_][\w.-]{0,99})\}/g;
/** As the launcher replaces them: also the `{name}` of a `${name}`. */
const ANY_PLACEHOLDER = /\{([^{}]{1,100})\}/g;
/** The launcher fills these in when the job runs. */
const LAUNCHER_NAMES =
  /^(node|node_id|job_id|run_name|log_dir|head_node|head_node_ip|model_path|container_image|gpus_per_node)$/;
/** A hint costs a comparison with each parameter, so a recipe gets this many comparisons, of short names only. */
const MOST_COMPARISONS = 400;
const LONGEST_HINTED_NAME = 32;

/** One value for each parameter. */
export type Point = ReadonlyMap<string, Node>;

export interface Sweep {
  /** Empty if the launcher cannot expand the sweep. */
  readonly axes: ReadonlyMap<string, readonly Node[]>;
  readonly size: number;
  /** The most keys and values that filling in the placeholders adds to a job. */
  readonly growth: number;
  readonly faults: readonly SweepFault[];
}

function usesIn(body: MapNode, parameters: MapNode["entries"]): { used: Map<string, number>; faults: SweepFault[] } {
  const used = new Map<string, number>();
  const use = (name: string) => used.set(name, (used.get(name) ?? 0) + 1);
  let comparisons = 0;
  const faults: SweepFault[] = [];

  function meantBy(name: string): string | undefined {
    comparisons += parameters.size;
    const isCheap = comparisons <= MOST_COMPARISONS && name.length <= LONGEST_HINTED_NAME;
    return isCheap ? closest(name, parameters.keys()) : undefined;
  }

  function visitText(node: ScalarNode): void {
    for (const [, name = ""] of node.text.matchAll(ANY_PLACEHOLDER)) use(name);
    for (const { 0: whole, 1: name = "", index } of node.text.matchAll(PLACEHOLDER)) {
      if (parameters.has(name) || LAUNCHER_NAMES.test(name)) continue;
      const meant = meantBy(name);
      // Amid other text, braces may belong to a script or a prompt.
      if (!meant && whole !== node.text) continue;
      if (meant) use(meant);
      const at = { ...spanIn(node, index, index + whole.length), path: pathOf(node) };
      faults.push({ kind: "unknown", name, at, meant });
    }
  }

  function visit(node: Node, entry: Entry | undefined): void {
    if (node.kind === "scalar") {
      if (node.text.includes("{")) visitText(node);
    } else if (node.kind === "seq") {
      for (const item of node.items) visit(item, undefined);
    } else if (isHole(node)) {
      const name = node.written[0]?.name ?? "";
      use(name);
      faults.push({ kind: "unquoted", name, node, entry });
    } else for (const inner of node.entries.values()) visit(inner.value, inner);
  }

  visit(body, undefined);
  return { used, faults };
}

function largestOf(values: readonly Node[]): number {
  return values.reduce((largest, value) => Math.max(largest, sizeOf(value)), 0);
}

export function sweepOf(root: Node): Sweep | undefined {
  const parameters = mapAt(root, "sweep")?.entries;
  if (!parameters || root.kind !== "map") return undefined;
  const axes = new Map<string, readonly Node[]>();
  const broken: SweepFault[] = [];
  for (const [name, parameter] of parameters) {
    const { value } = parameter;
    if (value.kind === "seq" && value.items.length > 0) axes.set(name, value.items);
    else if (!isHole(value)) broken.push({ kind: value.kind === "seq" ? "empty" : "not-a-list", parameter });
  }
  if (broken.length > 0) return { axes: new Map(), size: 1, growth: 0, faults: broken.slice(0, 1) };
  const { used, faults } = usesIn(without(root, ["sweep"]), parameters);
  const unused = [...parameters.values()].filter(({ name }) => !used.has(name));
  return {
    axes,
    size: [...axes.values()].reduce((product, values) => product * values.length, 1),
    growth: [...axes].reduce((sum, [name, values]) => sum + (used.get(name) ?? 0) * largestOf(values), 0),
    faults: [...faults, ...unused.map((parameter) => ({ kind: "unused" as const, parameter }))],
  };
}

/** The Cartesian product, with the last parameter changing fastest. */
export function pointsOf({ axes, size }: Sweep): Point[] {
  return Array.from({ length: size }, (_, index) => {
    const point = new Map<string, Node>();
    let stride = size;
    for (const [name, values] of axes) {
      stride /= values.length;
      const value = values[Math.floor(index / stride) % values.length];
      if (value) point.set(name, value);
    }
    return point;
  });
}

/** What Python's `str` makes of a value; a list is joined with commas. Undefined for a map. */
export function textOf(node: Node): string | undefined {
  if (node.kind === "map") return undefined;
  if (node.kind === "seq") return node.items.map((item) => textOf(item) ?? "").join(",");
  if (node.value === null) return "None";
  if (typeof node.value === "boolean") return node.value ? "True" : "False";
  return node.type === "float" && Number.isInteger(node.value) ? `${node.value}.0` : String(node.value);
}

/** Longer results are left as templates, so that a few long values cannot multiply. */
const LONGEST_FILLED_TEXT = 4096;

/** A whole value stands where the sweep lists it. A longer text stays in place, with each part at its placeholder. */
function filled(template: ScalarNode, point: Point): Node {
  const whole = template.text.endsWith("}") && template.text[0] === "{" && point.get(template.text.slice(1, -1));
  if (whole) {
    const text = textOf(whole) ?? "";
    if (whole.kind === "scalar") return { ...whole, type: "str", value: text, text };
    return whole.kind === "seq" ? whole : template;
  }
  const offsetOf = (index: number): number => spanIn(template, index, index).start;
  const offsets: number[] = [];
  let text = "";
  let from = 0;
  const copyUpTo = (end: number): void => {
    text += template.text.slice(from, end);
    for (; from < end; from++) offsets.push(offsetOf(from));
  };
  for (const { 0: placeholder, 1: name = "", index } of template.text.matchAll(ANY_PLACEHOLDER)) {
    const value = point.get(name);
    const part = value && textOf(value);
    if (part === undefined) continue;
    if (text.length + part.length + template.text.length > LONGEST_FILLED_TEXT) return template;
    copyUpTo(index);
    text += part;
    offsets.push(...Array<number>(part.length).fill(offsetOf(index)));
    from = index + placeholder.length;
  }
  if (from === 0) return template;
  copyUpTo(template.text.length);
  return scalarFrom(template, text, [...offsets, offsetOf(from)]);
}

/** srt-slurm's `expand_template`. What holds no placeholder is returned as it is. */
export function expand(node: Node, point: Point): Node {
  if (node.kind === "scalar") return node.type === "str" && node.text.includes("{") ? filled(node, point) : node;
  if (node.kind === "seq") {
    const items = node.items.map((item) => expand(item, point));
    return items.every((item, index) => item === node.items[index]) ? node : { ...node, items };
  }
  let entries: Map<string, Entry> | undefined;
  let varies = false;
  for (const [name, entry] of node.entries) {
    const value = expand(entry.value, point);
    if (value === entry.value) continue;
    entries ??= new Map(node.entries);
    entries.set(name, value.kind === "map" ? { ...entry, value } : withOwnValue(entry, value));
    varies ||= value.kind !== "map";
  }
  if (!entries) return node;
  return varies ? sealed(node, entries) : withEntries(node, entries);
}
