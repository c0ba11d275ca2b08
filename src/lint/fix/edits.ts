import { groupBy } from "../../common/group.js";
import { type Edit, editsOverlap } from "../../yaml/edit.js";

const BLOCK = 256;

/** The blocks of text that edits touch. Two edits can clash only if they share one. */
function blocksOf(edits: readonly Edit[]): string[] {
  return edits.flatMap(({ source, start, end }) => {
    const first = Math.floor(start / BLOCK);
    return Array.from({ length: Math.floor(end / BLOCK) - first + 1 }, (_, index) => `${first + index} ${source.path}`);
  });
}

/** Each fix that overlaps none of those taken before it. */
export function compatible(fixes: readonly (readonly Edit[])[]): (readonly Edit[])[] {
  const takenByBlock = new Map<string, (readonly Edit[])[]>();
  return fixes.filter((edits) => {
    const blocks = new Set(blocksOf(edits));
    const near = new Set([...blocks].flatMap((block) => takenByBlock.get(block) ?? []));
    if ([...near].some((taken) => editsOverlap(taken, edits))) return false;
    for (const block of blocks) takenByBlock.set(block, [...(takenByBlock.get(block) ?? []), edits]);
    return true;
  });
}

/** By path, in the order of the text. An edit to a block that both workers share through an alias is listed once. */
export function editsByFile(edits: readonly Edit[]): Map<string, Edit[]> {
  const distinct = new Map(edits.map((edit) => [`${edit.source.path}\0${edit.start} ${edit.end} ${edit.text}`, edit]));
  const sorted = [...distinct.values()].sort((a, b) => a.start - b.start || a.end - b.end);
  return groupBy(sorted, ({ source }) => source.path);
}
