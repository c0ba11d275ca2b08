import { isMergeKey } from "../builder.js";
import { lineEnd, skipSpaces } from "../chars.js";
import type { Entry, MapNode, Node } from "../tree.js";
import type { Edit } from "./apply.js";
import { hasTwin, mapOf } from "./entries.js";
import { guarded } from "./guard.js";
import { descend, formBeside, insert, joinLines, type Render, renderPath } from "./insert.js";
import {
  afterColon,
  editOf,
  entryEnd,
  holds,
  holdsAnchor,
  hostOf,
  indentOf,
  isBlockScalar,
  isInFlow,
  isSimple,
} from "./layout.js";
import { removeEntry } from "./remove.js";
import { renderKey } from "./render.js";
import { renameKey } from "./replace.js";
import { styleAt } from "./style.js";

/** Moves an entry to a path that is still free. The text of its value and its trailing comment go with it. */
export function moveEntry(entry: Entry, root: MapNode, path: readonly string[]): Edit[] | undefined {
  const map = mapOf(entry);
  const { node: target, missing } = descend(root, path);
  const [name] = missing;
  if (!map || name === undefined) return undefined;
  const staysInMap = target.kind === "map" && target.written === map.written;
  if (staysInMap && missing.length === 1) return renameKey(entry, name);
  if (!isMovable(entry, target)) return undefined;

  const render = renderMoved(entry);
  if (staysInMap) {
    const { key } = entry;
    const lines = renderPath(missing, render, styleAt(map), formBeside(entry));
    if (!lines || (map.flow && map.start === key.start)) return undefined;
    return guarded(map, [editOf(key, key.start, movedEnd(entry), joinLines(lines, key, indentOf(key)))]);
  }
  const removal = removeEntry(entry);
  const insertion = insert(target, missing, render);
  if (!removal || !insertion) return undefined;
  const collide = removal.some((a) => insertion.some((b) => a.start < b.end && b.start < a.end));
  return collide ? undefined : [...removal, ...insertion];
}

function isMovable(entry: Entry, target: Node): boolean {
  if (!isSimple(entry) || isMergeKey(entry.key) || holdsAnchor(entry) || hasTwin(entry)) return false;
  if (target.source !== entry.key.source || hostOf(target) !== hostOf(entry.key)) return false;
  if (target.start >= entry.key.start && target.end <= entryEnd(entry) && target.start !== mapOf(entry)?.start) {
    return false;
  }
  if (!entry.alias && holds(entry.value, isBlockScalar)) return false;
  // An alias must still come after the whole of its anchor.
  const isLate = (anchored: Node) => anchored.end >= target.end || anchored.start === target.start;
  return entry.alias ? !isLate(entry.value) : !holds(entry.value, (node) => aliasedIn(node).some(isLate));
}

function aliasedIn(node: Node): readonly Node[] {
  if (node.kind === "map") return node.written.filter((entry) => entry.alias).map((entry) => entry.value);
  return node.kind === "seq" ? node.items.filter((item) => item.anchor !== undefined) : [];
}

function movedEnd(entry: Entry): number {
  return isInFlow(entry.key) ? entryEnd(entry) : lineEnd(entry.key.source.text, entryEnd(entry));
}

function renderMoved(entry: Entry): Render {
  const { key, value } = entry;
  const { text } = key.source;
  return (name, style, form) => {
    const colon = afterColon(entry);
    if (colon === undefined) return undefined;
    const [first = "", ...rest] = text.slice(colon, movedEnd(entry)).split(/\r\n?|\n/);
    const indent = indentOf(key);
    if (rest.some((line) => line.trim() !== "" && skipSpaces(line, 0) < indent)) return undefined;
    const comment = /^ *,?( *#.*)/.exec(text.slice(entryEnd(entry), lineEnd(text, entryEnd(entry))))?.[1] ?? "";
    const staysPut = isInFlow(key) && comment === "";
    if (form !== "block") {
      // Block syntax, a comment or a comma in bare text would break the braces.
      const isBare = !entry.alias && value.kind === "scalar" && value.style === "plain";
      const isBlock = !entry.alias && value.kind !== "scalar" && !value.flow;
      if (comment || isBlock || (isBare && !staysPut && /^:|[,?[\]{}]/.test(value.text))) return undefined;
      if (form === "inline" && rest.length > 0) return undefined;
    } else if (isInFlow(key) && (comment || rest.length > 0)) {
      return undefined;
    }
    const usualGap = form === "block" ? " " : style.gap;
    const gap = first === "" || first.startsWith(" ") ? "" : usualGap;
    return [`${renderKey(name, style, form !== "block")}:${gap}${first}`, ...rest.map((line) => line.slice(indent))];
  };
}
