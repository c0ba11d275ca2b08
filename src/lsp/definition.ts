import { definitionAt } from "../lint/suite.js";
import type { Workspace } from "../lint/workspace.js";
import type { Span } from "../yaml/tree.js";
import { peerSettings } from "./peers.js";
import { siteInText } from "./repair.js";
import { isSettingsFile } from "./settings-faults.js";
import { isAt } from "./site.js";
import type { OpenFile } from "./snapshot.js";

function referencedFile({ path }: OpenFile, offset: number, workspace: Workspace): Span | undefined {
  const file = workspace.load(path);
  const references = "source" in file ? workspace.deploymentsOf(file).flatMap((unit) => unit.references) : [];
  const reference = references.find(({ at, exists }) => exists && isAt(at, { path, offset }));
  return reference && { source: { path: reference.path, text: "" }, start: 0, end: 0 };
}

/** Where the cursor leads: to the file that a path or a test id names, or to the same key on the other worker. */
export function definitions(file: OpenFile, offset: number, workspace: Workspace): Span[] {
  if (isSettingsFile(file.path)) return [];
  const target = referencedFile(file, offset, workspace) ?? definitionAt(file.path, offset, workspace);
  if (target) return [target];
  const site = siteInText(file, file.text, offset, workspace);
  const keys = site ? peerSettings(site).flatMap(({ setting }) => setting.entry?.key ?? []) : [];
  return keys.filter((key) => !isAt(key, { path: file.path, offset }) || !site?.isOnKey);
}
