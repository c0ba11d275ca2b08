import { currentChoices } from "../rules/schema/expectation.js";
import type { History } from "../schema/json-schema.js";
import type { Shape } from "../schema/shape.js";
import type { Release } from "../version/release.js";
import type { Plain } from "../yaml/tree.js";
import { code, escaped } from "./markdown.js";

const TYPE_WORDS: Readonly<Record<string, string>> = { object: "map", array: "list" };

export function valueCode(value: Plain): string {
  return code(typeof value === "string" && value !== "" ? value : JSON.stringify(value));
}

export function typeOf({ types }: Shape): string {
  return types.map((type) => TYPE_WORDS[type] ?? type).join(" | ");
}

/** Whether some version of the release accepts the key or value. */
export function isAvailable(history: History | undefined, release: Release | undefined): boolean {
  return release?.mayBeWithin(history?.["x-since"], history?.["x-removed"]) ?? true;
}

export function isDeprecated(history: History | undefined, release: Release | undefined): boolean {
  const since = history?.["x-deprecated"] ?? history?.["x-removed"];
  return since !== undefined && release?.before(since) !== true;
}

export function historyNotes(history: History | undefined): string[] {
  const { "x-since": since, "x-deprecated": deprecated, "x-removed": removed } = history ?? {};
  const { "x-renamed-to": successor, "x-instead": instead } = history ?? {};
  return [
    since && `Since ${since}.`,
    deprecated && (deprecated === "0" ? "Deprecated." : `Deprecated in ${deprecated}.`),
    removed && (removed === "0" ? "Removed." : `Removed in ${removed}.`),
    successor && `Use ${code(successor)}.`,
    instead && escaped(instead),
  ].filter((note): note is string => Boolean(note));
}

function defaultNote(shape: Shape, release: Release | undefined): string | undefined {
  const { default: newest, "x-default-history": older } = shape.schema;
  const value = shape.defaultIn(release);
  if (value !== undefined) {
    const version = older && release?.known ? ` in ${escaped(release.title)}` : "";
    return typeof value === "object" && shape.schema.properties ? undefined : `Default${version}: ${valueCode(value)}`;
  }
  if (!older) return undefined;
  const eras = older.map(
    (era) => `${era.value === undefined ? "unconfirmed" : valueCode(era.value)} before ${era.before}`,
  );
  return `Default: ${eras.join(", ")}, then ${valueCode(newest ?? null)}`;
}

function boundsNote({ schema }: Shape): string | undefined {
  const bounds = Object.entries({
    "at least": schema.minimum,
    above: schema.exclusiveMinimum,
    "at most": schema.maximum,
    below: schema.exclusiveMaximum,
  }).flatMap(([words, bound]) => (bound === undefined ? [] : [`${words} ${bound}`]));
  return bounds.length > 0 ? `Range: ${bounds.join(", ")}` : undefined;
}

/** A key's description, values, default and history, as Markdown. */
export function describeKey(shape: Shape, release: Release | undefined): string {
  const { schema } = shape;
  const choices = currentChoices(shape, release).map(code).join(", ");
  const listed = (title: string, names: readonly string[] | undefined): string | undefined =>
    names?.length ? `${title}: ${names.map(code).join(", ")}` : undefined;
  const facts = [
    choices && `${schema.enum || schema["x-closed"] ? "Values" : "Examples"}: ${choices}`,
    boundsNote(shape),
    defaultNote(shape, release),
    listed("Also spelt", schema["x-aliases"]),
    listed("Only for", schema["x-only-for"]),
    historyNotes(schema).join(" "),
    ...Object.entries(schema["x-values"] ?? {}).map(([value, of]) => `${code(value)}: ${historyNotes(of).join(" ")}`),
  ].flatMap((fact) => (fact ? [`- ${fact}`] : []));
  return [escaped(schema.description ?? ""), facts.join("\n")].filter(Boolean).join("\n\n");
}
