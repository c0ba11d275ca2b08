import { type CheckInput, checkTree, variantOf } from "../schema/check.js";
import { convertNode } from "../schema/convert.js";
import type { SchemaFault } from "../schema/faults.js";
import type { Shape } from "../schema/shape.js";
import type { Release } from "../version/release.js";
import { type Entry, entryOf, type MapNode, type Node, type Plain } from "../yaml/tree.js";
import { type Place, valuePlace } from "./place.js";
import type { Known, Setting } from "./setting.js";

export interface OptionsInput extends CheckInput {
  /** Undefined if the file has no such block. */
  readonly root: Node | undefined;
  /** Where to report what is absent. */
  readonly at: Place;
  /** Whether something outside the file may supply a key, so that its absence tells nothing. */
  readonly maybeSupplied?: ((path: string) => boolean) | undefined;
}

/** A block of options, read through its schema by dotted path. Each answer says how it is known. */
export class Options {
  readonly map: MapNode | undefined;
  readonly shape: Shape;
  readonly at: Place;
  readonly faults: readonly SchemaFault[];
  readonly release: Release | undefined;
  /** Paths that a fault leaves in doubt, so that one fault gives one finding. */
  private readonly doubted: readonly string[];
  private readonly settings = new Map<string, Setting>();

  constructor(private readonly input: OptionsInput) {
    const { root, shape, at, release } = input;
    const checked = root ? checkTree(root, input) : { faults: [], release };
    this.map = root?.kind === "map" ? root : undefined;
    this.shape = shape;
    this.at = at;
    this.faults = checked.faults;
    this.release = checked.release;
    this.doubted = checked.faults.flatMap(pathsInDoubt);
  }

  /** The same block as another version reads it. */
  under(release: Release): Options {
    return new Options({ ...this.input, release });
  }

  /** A nested block as options of its own, such as one item of a list. Its faults are also among this one's. */
  nested(root: Node | undefined, shape: Shape, at: Place): Options {
    return new Options({ root, shape, at, release: this.release });
  }

  get(path: string): Setting {
    let setting = this.settings.get(path);
    if (!setting) {
      setting = this.read(path);
      this.settings.set(path, setting);
    }
    return setting;
  }

  /** Undefined if the value is unknown or null; so are `text`, `flag` and `numbers`. */
  number(path: string): Known<number> | undefined {
    const setting = this.get(path);
    return typeof setting.value === "number" ? (setting as Known<number>) : undefined;
  }

  text(path: string): Known<string> | undefined {
    const setting = this.get(path);
    return typeof setting.value === "string" ? (setting as Known<string>) : undefined;
  }

  flag(path: string): Known<boolean> | undefined {
    const setting = this.get(path);
    return typeof setting.value === "boolean" ? (setting as Known<boolean>) : undefined;
  }

  numbers(path: string): Known<readonly number[]> | undefined {
    const setting = this.get(path);
    const isNumbers = Array.isArray(setting.value) && setting.value.every((item) => typeof item === "number");
    return isNumbers ? (setting as Known<readonly number[]>) : undefined;
  }

  /** The setting, if the file gives it a valid value other than null. */
  written(path: string): Known<Plain> | undefined {
    const setting = this.get(path);
    return setting.origin === "written" && setting.value !== null ? setting : undefined;
  }

  /** False only if the key is surely left out: not written, not misspelt, and not supplied from outside. */
  mayBeSet(path: string): boolean {
    const block = path.includes(".") ? this.get(path.slice(0, path.lastIndexOf("."))) : undefined;
    if (block?.entry && block.origin === "unknown") return true;
    return this.entry(path) !== undefined || this.isInDoubt(path) || this.input.maybeSupplied?.(path) === true;
  }

  /** The entry as it stands, valid or not. */
  entry(path: string): Entry | undefined {
    let entry: Entry | undefined;
    for (const name of this.steps(path)) {
      entry = entryOf(entry ? entry.value : this.map, name);
      if (!entry) return undefined;
    }
    return entry;
  }

  /** A flag such as `attention-config.backend` has a dot in its name. */
  private steps(path: string): string[] {
    return this.map?.entries.has(path) ? [path] : path.split(".");
  }

  private read(path: string): Setting {
    let node = this.input.root;
    let shape: Shape | undefined = this.shape;
    let at = this.at;
    let entry: Entry | undefined;
    let value: Plain | undefined = node ? convertNode(node, shape) : {};
    for (const name of this.steps(path)) {
      const block = value;
      shape = shape?.child(name, variantOf(node?.kind === "map" ? node : undefined, shape));
      entry = block === undefined ? undefined : entryOf(node, name);
      node = entry?.value;
      if (entry) {
        at = valuePlace(entry);
        value = convertNode(entry.value, shape);
      } else if (block !== undefined) {
        // Inside a block that is off, nothing is set.
        value = typeof block === "object" && block !== null ? this.defaultOf(shape) : null;
      }
    }
    const name = entry && !path.includes(".") ? entry.name : path;
    if (value === undefined || this.isInDoubt(path) || (!entry && this.input.maybeSupplied?.(path))) {
      return { name, origin: "unknown", value: undefined, at, entry };
    }
    return { name, origin: entry ? "written" : "default", value, at, entry };
  }

  private defaultOf(shape: Shape | undefined): Plain | undefined {
    const isAlwaysOn = shape?.types.length === 1 && shape.types[0] === "object";
    return isAlwaysOn ? {} : shape?.defaultIn(this.release);
  }

  private isInDoubt(path: string): boolean {
    return this.doubted.some((doubted) => path === doubted || path.startsWith(`${doubted}.`));
  }
}

/** The keys that a fault is about, or that its key may have been meant for. */
function pathsInDoubt(fault: SchemaFault): readonly string[] {
  switch (fault.kind) {
    case "deprecated":
      return [];
    case "unknown-key":
      return fault.meant;
    case "removed": {
      const successor = fault.value === undefined ? fault.history["x-renamed-to"] : undefined;
      return successor ? [fault.path, successor] : [fault.path];
    }
    default:
      return [fault.path];
  }
}
