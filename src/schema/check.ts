import type { Release } from "../version/release.js";
import { type Entry, type MapNode, type Node, toPlain } from "../yaml/tree.js";
import { BLOCK, conversions, convert, isBlank, isHole, isValidAsWritten } from "./convert.js";
import type { ExtraKnowledge, SchemaFault } from "./faults.js";
import { type DatedUse, judgeHistory } from "./history.js";
import { lookUp } from "./json-schema.js";
import type { Shape } from "./shape.js";
import { diagnoseUnknownKey } from "./unknown-key.js";

export interface CheckInput {
  readonly shape: Shape;
  readonly release?: Release | undefined;
  readonly knowledge?: ExtraKnowledge | undefined;
  /** Keys of the format that share the root map, for spelling hints. */
  readonly neighbours?: readonly string[] | undefined;
}

export interface Checked {
  readonly faults: readonly SchemaFault[];
  /** An unknown version is narrowed to those that have the keys in use. */
  readonly release: Release | undefined;
}

/** Finds each fault of a tree once. It stops at embedded workers, which are checked with their own version. */
export function checkTree(root: Node, input: CheckInput): Checked {
  const walk = new Walk(input);
  walk.value(root, input.shape, "", undefined);
  const { faults, release } = judgeHistory(walk.dated, input.release, input.knowledge);
  return { faults: [...walk.faults, ...faults], release };
}

/** The value of a map's discriminator, if it is one of the variants. */
export function variantOf(map: MapNode | undefined, shape: Shape): string | undefined {
  const key = shape.discriminator;
  if (key === undefined) return undefined;
  const keyShape = shape.property(key);
  if (!keyShape) return undefined;
  const node = map?.entries.get(key)?.value;
  const value = node ? node.kind === "scalar" && convert(node, keyShape) : keyShape.schema.default;
  if (typeof value !== "string") return undefined;
  // An old spelling selects the variant that it was renamed to.
  const history = lookUp(keyShape.schema["x-values"], value);
  return (history?.["x-removed"] && history["x-renamed-to"]) || value;
}

class Walk {
  readonly faults: SchemaFault[] = [];
  readonly dated: DatedUse[] = [];

  constructor(private readonly input: CheckInput) {}

  value(node: Node, shape: Shape, path: string, entry: Entry | undefined): void {
    if (isHole(node)) return;
    if (entry && isBlank(node) && (shape.types.includes("integer") || shape.types.includes("number"))) {
      this.faults.push({ kind: "blank-number", path, entry, refused: !shape.types.includes("null") });
      return;
    }
    const keyword = refusalOf(node, shape);
    if (keyword) {
      if (this.input.knowledge?.acceptsValue(path, toPlain(node))) return;
      this.faults.push({ kind: "invalid-value", path, node, entry, shape, keyword });
    } else if (node.kind === "map") {
      if (!shape.isWorker || shape === this.input.shape) this.map(node, shape, path, entry);
    } else if (node.kind === "seq") {
      const { items } = shape;
      node.items.forEach((item, index) => {
        if (items && !isValidAsWritten(item, items)) this.value(item, items, `${path}[${index}]`, undefined);
      });
    } else if (entry && node.value === "None" && node.style === "plain" && expectsNull(shape)) {
      this.faults.push({ kind: "none-as-text", path, entry });
    }
  }

  private map(map: MapNode, shape: Shape, path: string, holder: Entry | undefined): void {
    const prefix = path && `${path}.`;
    const variant = variantOf(map, shape);
    const faultsBefore = this.faults.length;
    map.entries.forEach((entry, name) => {
      const child = shape.child(name, variant);
      if (!child) {
        this.unlisted(entry, map, shape, prefix);
      } else if (variant !== undefined && child.onlyFor && !child.onlyFor.includes(variant)) {
        if (this.input.knowledge?.hasKey(prefix + name)) return;
        const { discriminator = "" } = shape;
        const { onlyFor } = child;
        this.faults.push({ kind: "wrong-variant", path: prefix + name, entry, discriminator, variant, onlyFor });
      } else if (child.hasHistory || !isValidAsWritten(entry.value, child)) {
        const faultCount = this.faults.length;
        this.value(entry.value, child, prefix + name, entry);
        const isRefused = this.faults.length > faultCount && this.faults[faultCount]?.path === prefix + name;
        if (child.hasHistory && !isRefused) this.dated.push({ path: prefix + name, entry, shape: child });
      }
    });
    for (const name of shape.requiredKeys(variant)) {
      const keyShape = map.entries.has(name) ? undefined : shape.property(name);
      const isMisspelt = (fault: SchemaFault): boolean =>
        fault.kind === "unknown-key" && fault.meant.includes(prefix + name);
      if (!keyShape || this.faults.slice(faultsBefore).some(isMisspelt)) continue;
      this.faults.push({ kind: "missing-key", path: prefix + name, holder: holder ?? map, shape: keyShape });
    }
  }

  private unlisted(entry: Entry, map: MapNode, shape: Shape, prefix: string): void {
    const path = prefix + entry.name;
    const isClosed = shape.schema.additionalProperties === false || shape.isWorker;
    if (!isClosed || isHole(entry.key) || this.input.knowledge?.hasKey(path)) return;
    // Where nothing reads unknown keys, one that only holds an anchor is a way to share a block.
    if (entry.value.anchor !== undefined && !shape.refusesUnknownKeys) return;
    const history = lookUp(shape.schema["x-former"], entry.name);
    if (history) {
      this.faults.push({ kind: "removed", path, entry, history, value: undefined });
      return;
    }
    const neighbours = (prefix === "" && this.input.neighbours) || [];
    this.faults.push(diagnoseUnknownKey(entry, { root: this.input.shape, shape, map, prefix, neighbours }));
  }
}

function refusalOf(node: Node, shape: Shape): string | undefined {
  if (node.kind !== "scalar") return shape.refusal(node.kind === "seq" ? node.items : BLOCK);
  if (convert(node, shape) !== undefined) return undefined;
  // "2" for a fraction is out of range, not of the wrong type.
  const keywords = [node.value, ...conversions(node, shape)].map((value) => shape.refusal(value));
  return keywords.find((keyword) => keyword && keyword !== "type") ?? "type";
}

function expectsNull(shape: Shape): boolean {
  return shape.types.includes("null") && !shape.choices.some((choice) => /^none$/i.test(String(choice)));
}
