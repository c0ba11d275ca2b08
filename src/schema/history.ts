import type { Release } from "../version/release.js";
import type { Entry } from "../yaml/tree.js";
import { convertNode } from "./convert.js";
import type { ExtraKnowledge, OutOfDate, SchemaFault } from "./faults.js";
import { type History, lookUp } from "./json-schema.js";
import type { Shape } from "./shape.js";

/** A written key whose meaning depends on the version. */
export interface DatedUse {
  readonly path: string;
  readonly entry: Entry;
  readonly shape: Shape;
}

/** Narrows an unknown version to those that have the keys in use, then judges each key by the result. */
export function judgeHistory(
  uses: readonly DatedUse[],
  given: Release | undefined,
  knowledge: ExtraKnowledge | undefined,
): { faults: SchemaFault[]; release: Release | undefined } {
  let release = given;
  for (const use of uses) {
    for (const { history } of historiesOf(use)) release = release?.narrowedTo(history["x-since"], history["x-removed"]);
  }
  return { faults: uses.flatMap((use) => faultOf(use, release, knowledge) ?? []), release };
}

function textOf({ entry, shape }: DatedUse): string | undefined {
  const value = convertNode(entry.value, shape);
  return typeof value === "string" ? value : undefined;
}

function historiesOf(use: DatedUse): { history: History; value: string | undefined }[] {
  const value = textOf(use);
  const ofValue = value === undefined ? undefined : lookUp(use.shape.schema["x-values"], value);
  return [{ history: use.shape.schema, value: undefined }, ...(ofValue ? [{ history: ofValue, value }] : [])];
}

function reached(version: string | undefined, release: Release | undefined): boolean {
  return version !== undefined && (version === "0" || release?.atLeast(version) === true);
}

function statusOf(history: History, release: Release | undefined): OutOfDate["kind"] | undefined {
  if (reached(history["x-removed"], release)) return "removed";
  if (history["x-since"] && release?.before(history["x-since"])) return "too-new";
  return reached(history["x-deprecated"], release) ? "deprecated" : undefined;
}

function faultOf(use: DatedUse, release: Release | undefined, knowledge?: ExtraKnowledge): SchemaFault | undefined {
  const { path, entry, shape } = use;
  for (const { history, value } of historiesOf(use)) {
    const kind = statusOf(history, release);
    if (!kind) continue;
    const isVouchedFor = value === undefined ? knowledge?.hasKey(path) : knowledge?.acceptsValue(path, value);
    if (kind === "deprecated" || !isVouchedFor) return { kind, path, entry, history, value };
  }
  const text = textOf(use);
  if (text === undefined || !reached(shape.schema["x-closed"], release) || shape.choices.includes(text))
    return undefined;
  if (knowledge?.acceptsValue(path, text)) return undefined;
  return { kind: "invalid-value", path, node: entry.value, entry, shape, keyword: "enum" };
}
