import {
  type CompletionContext,
  type CompletionItem,
  CompletionItemKind,
  CompletionItemTag,
  MarkupKind,
} from "vscode-languageserver/node";
import { type History, lookUp } from "../schema/json-schema.js";
import type { Shape } from "../schema/shape.js";
import { renderString } from "../yaml/edit/render.js";
import { describeKey, historyNotes, isAvailable, isDeprecated, typeOf } from "./describe.js";
import { siteInText } from "./repair.js";
import { holdsFlags, nameIn, type Scope, type Site } from "./site.js";
import type { OpenFile, Snapshot } from "./snapshot.js";
import { type Typing, typingAt } from "./typing.js";

interface Proposal {
  readonly label: string;
  readonly text: string;
  readonly detail: string | undefined;
  readonly documentation: string;
  readonly history: History | undefined;
}

/** The keys beside the cursor's. One that only a merge or `base` brings may still be written here. */
function writtenKeys({ entry, worker }: Site, { isFlag }: Typing): string[] {
  const { parent } = entry.key;
  const siblings = parent?.kind === "map" ? parent.written : [];
  const entries = isFlag ? worker?.flags.map((flag) => flag.entry) : siblings;
  return (entries ?? []).filter(({ key }) => key.start !== entry.key.start).map(({ name }) => name);
}

function spellingsOf(name: string, { schema }: Shape, usesUnderscores: boolean): string[] {
  const spellings = [name, ...(schema["x-aliases"] ?? []), ...(schema["x-negatable"] ? [`no-${name}`] : [])];
  return usesUnderscores ? spellings.map((spelling) => spelling.replaceAll("-", "_")) : spellings;
}

function keysOf({ shape: map, variant }: Scope, site: Site, typing: Typing): Proposal[] {
  if (typing.isFlag && !holdsFlags(map)) return [];
  const written = writtenKeys(site, typing);
  const taken = new Set(written.map((name) => nameIn(map, name)));
  const countWith = (mark: string): number => written.filter((name) => name.includes(mark)).length;
  const usesUnderscores = holdsFlags(map) && countWith("_") > countWith("-");
  return map.keys.flatMap((name) => {
    const shape = map.property(name, variant);
    const isOfVariant = variant === undefined || (shape?.schema["x-only-for"]?.includes(variant) ?? true);
    if (!shape || taken.has(name) || !isOfVariant) return [];
    const isBlock = shape.schema.properties && !shape.types.includes("string");
    const colon = isBlock ? ":" : ": ";
    const ending = typing.isFlag || typing.hasColon ? "" : colon;
    const common = { detail: typeOf(shape), documentation: describeKey(shape, site.release), history: shape.schema };
    return spellingsOf(name, shape, usesUnderscores).map((label) => ({ ...common, label, text: label + ending }));
  });
}

function valuesOf({ shape: ofEntry, entry, release, worker }: Site, typing: Typing): Proposal[] {
  const shape = (entry.value.kind === "seq" && ofEntry?.items) || ofEntry;
  if (!shape) return [];
  const isArgument = entry.key.parent?.kind !== "map" && worker !== undefined;
  const literals = typing.isQuoted || isArgument || !shape.types.includes("boolean") ? [] : [true, false];
  const fallback = shape.defaultIn(release);
  const values = new Set([...shape.choices, ...literals, ...(typeof fallback === "number" ? [fallback] : [])]);
  if (values.size > 0 && shape.types.includes("null") && !typing.isQuoted) values.add(null);
  return [...values].flatMap((value) => {
    if (typeof value === "object" && value !== null) return [];
    const label = String(value);
    // The settings take `off` as it is, although YAML reads it as false.
    const needsCare = typeof value === "string" && !typing.isQuoted && !isArgument && shape.file !== "settings";
    const text = (typing.needsSpace ? " " : "") + (needsCare ? renderString(value, "plain", false) : label);
    const history = lookUp(shape.schema["x-values"], label);
    const detail = value === fallback ? "default" : undefined;
    return [{ label, text, detail, history, documentation: historyNotes(history).join(" ") }];
  });
}

function itemsAt(site: Site, typing: Typing, snapshot: Snapshot): CompletionItem[] {
  const proposals = site.isOnKey ? site.scopes.flatMap((scope) => keysOf(scope, site, typing)) : valuesOf(site, typing);
  const range = snapshot.rangeOf(typing.word);
  const seen = new Set<string>();
  return proposals
    .filter(({ label, history }) => isAvailable(history, site.release) && !seen.has(label) && seen.add(label))
    .map(({ label, text, detail, documentation, history }, index) => {
      const isOld = isDeprecated(history, site.release);
      return {
        label,
        kind: site.isOnKey ? CompletionItemKind.Property : CompletionItemKind.EnumMember,
        textEdit: { range, newText: text },
        sortText: `${isOld ? 1 : 0}${site.isOnKey ? label : String(index).padStart(4, "0")}`,
        ...(detail && { detail }),
        ...(documentation && { documentation: { kind: MarkupKind.Markdown, value: documentation } }),
        ...(isOld && { tags: [CompletionItemTag.Deprecated] }),
      };
    });
}

export function completions(
  file: OpenFile,
  offset: number,
  context: CompletionContext | undefined,
  snapshot: Snapshot,
): CompletionItem[] {
  const typing = typingAt(file, offset);
  if (!typing || (context?.triggerCharacter === "-" && !typing.isFlag && typing.word.start === offset)) return [];
  // A space opens the list after a colon, not at each step of an indent.
  if (context?.triggerCharacter === " " && file.text[offset - 2] !== ":") return [];
  for (const text of typing.readings) {
    const site = siteInText(file, text, typing.word.start + 1, snapshot.workspace);
    const items = site && (site.isOnKey || !typing.isFlag) ? itemsAt(site, typing, snapshot) : [];
    if (items.length > 0) return items;
  }
  return [];
}
