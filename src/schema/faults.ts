import type { Entry, MapNode, Node, Plain } from "../yaml/tree.js";
import type { History } from "./json-schema.js";
import type { Shape } from "./shape.js";

/** Keys and values that our schemas lack, from the settings or from upstream's own schema. Paths are dotted. */
export interface ExtraKnowledge {
  hasKey(path: string): boolean;
  acceptsValue(path: string, value: Plain): boolean;
}

interface Located {
  /** From the root of the check, as in `kv_cache_config.dtype`. */
  readonly path: string;
}

export interface UnknownKey extends Located {
  readonly kind: "unknown-key";
  readonly entry: Entry;
  readonly map: MapNode;
  readonly shape: Shape;
  /** The paths of the keys that were probably meant: one for a slip, maybe several for a wrong depth. */
  readonly meant: readonly string[];
  readonly cause: "spelling" | "depth" | "unlisted";
}

export interface WrongVariant extends Located {
  readonly kind: "wrong-variant";
  readonly entry: Entry;
  readonly discriminator: string;
  readonly variant: string;
  readonly onlyFor: readonly string[];
}

export interface MissingKey extends Located {
  readonly kind: "missing-key";
  /** The entry, list item or root that lacks it. */
  readonly holder: Entry | Node;
  readonly shape: Shape;
}

export interface InvalidValue extends Located {
  readonly kind: "invalid-value";
  readonly node: Node;
  readonly entry: Entry | undefined;
  readonly shape: Shape;
  /** The schema keyword that it breaks. */
  readonly keyword: string;
}

export interface BlankNumber extends Located {
  readonly kind: "blank-number";
  readonly entry: Entry;
  readonly refused: boolean;
}

/** `None` where text is allowed too, so that it loads, as text. */
export interface NoneAsText extends Located {
  readonly kind: "none-as-text";
  readonly entry: Entry;
}

export interface OutOfDate extends Located {
  readonly kind: "too-new" | "removed" | "deprecated";
  readonly entry: Entry;
  readonly history: History;
  /** Set if the history is that of the value, not of the key. */
  readonly value: string | undefined;
}

export type SchemaFault = UnknownKey | WrongVariant | MissingKey | InvalidValue | BlankNumber | NoneAsText | OutOfDate;

/** The keys that a fault is about, or that its key may have been meant for. */
export function pathsInDoubt(fault: SchemaFault): readonly string[] {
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
