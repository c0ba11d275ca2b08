import type { Shape } from "../schema/shape.js";
import { type Entry, type MapNode, withEntries } from "../yaml/tree.js";

/** One command-line flag of SGLang or vLLM, from a recipe's map or a container's arguments. */
export interface Flag {
  readonly entry: Entry;
  /** The schema's name for it; undefined if the schema has none. */
  readonly name: string | undefined;
  /** Written as `no-NAME`. */
  readonly negated: boolean;
  /** False for a recipe's `false` or null, for which the launcher passes nothing. */
  readonly passed: boolean;
}

const spellingsByShape = new WeakMap<Shape, Map<string, string>>();

function spellingsOf(shape: Shape): Map<string, string> {
  let spellings = spellingsByShape.get(shape);
  if (!spellings) {
    spellings = new Map();
    for (const [name, schema] of Object.entries(shape.schema.properties ?? {})) {
      for (const alias of schema["x-aliases"] ?? []) spellings.set(alias, name);
      if (schema["x-negatable"]) spellings.set(`no-${name}`, name);
      spellings.set(name, name);
    }
    spellingsByShape.set(shape, spellings);
  }
  return spellings;
}

/** The flag that argparse takes a spelling for: underscores, aliases, `no-` forms and unique prefixes. */
export function resolveFlag(written: string, shape: Shape): Pick<Flag, "name" | "negated"> {
  const spellings = spellingsOf(shape);
  const typed = written.replace(/^-+/, "").replaceAll("_", "-");
  const matches = spellings.has(typed) ? [typed] : [...spellings.keys()].filter((known) => known.startsWith(typed));
  const names = new Set(matches.map((match) => spellings.get(match)));
  const [name] = names.size === 1 ? names : [];
  return { name, negated: name !== undefined && matches[0] === `no-${name}` };
}

/** The flags by the schema's names. Of two spellings of one flag, the later wins. */
export function effectiveFlags(home: MapNode, flags: readonly Flag[]): MapNode {
  const entries = new Map<string, Entry>();
  for (const { entry, name, negated, passed } of flags) {
    if (!passed) continue;
    const { value } = entry;
    const isSwitchedOff = negated && value.kind === "scalar" && value.value === true;
    entries.set(name ?? entry.name, isSwitchedOff ? { ...entry, value: { ...value, value: false } } : entry);
  }
  return withEntries(home, entries);
}
