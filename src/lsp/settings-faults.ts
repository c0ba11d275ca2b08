import { basename, resolve } from "node:path";
import { type Diagnostic, DiagnosticSeverity } from "vscode-languageserver";
import { UsageError } from "../lint/errors.js";
import { SETTINGS_FILE } from "../lint/settings/settings.js";
import { printable } from "../report/text.js";
import { lineEnd } from "../yaml/chars.js";
import { offsetAt } from "../yaml/position.js";
import type { Source, Span } from "../yaml/tree.js";
import type { OpenFile, Snapshot } from "./snapshot.js";

const COMMON = { source: "disagg-lint", code: "settings", severity: DiagnosticSeverity.Error } as const;
const PLACED = /^(.+?):(\d+):(\d+): (.*)$/s;

export function isSettingsFile(path: string): boolean {
  return basename(path) === SETTINGS_FILE;
}

function restOfLine(source: Source, start: number): Span {
  return { source, start, end: lineEnd(source.text, start) };
}

/** Each line of the error starts with `path:line:column: `, if it has a place. */
function faultsOf(error: UsageError, { workspace }: Snapshot): { at: Span | undefined; message: string }[] {
  return error.lines.map((whole) => {
    const [, shownPath, line, column, message = whole] = PLACED.exec(whole) ?? [];
    const path = resolve(workspace.options.cwd, shownPath ?? "");
    const text = shownPath === undefined ? undefined : workspace.fs.read(path);
    if (typeof text !== "string") return { at: undefined, message: printable(whole) };
    const source = { path, text };
    return { at: restOfLine(source, offsetAt(source, Number(line), Number(column))), message: printable(message) };
  });
}

export function settingsDiagnostics(file: OpenFile, snapshot: Snapshot): Diagnostic[] {
  try {
    snapshot.workspace.settingsFor(file.path);
    return [];
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return faultsOf(error, snapshot).map(({ at, message }) => ({
      ...COMMON,
      range: snapshot.rangeOf(at?.source.path === file.path ? at : restOfLine(file, 0)),
      message,
    }));
  }
}

/** CI stops on bad settings, so a config must not look clean meanwhile. */
export function noticeOfBadSettings(error: UsageError, file: OpenFile, snapshot: Snapshot): Diagnostic[] {
  const loaded = snapshot.workspace.load(file.path);
  if ("problem" in loaded || !snapshot.workspace.dialectOf(loaded)) return [];
  return [
    {
      ...COMMON,
      range: snapshot.rangeOf(restOfLine(file, 0)),
      message: `This file is not checked until the settings are mended: ${printable(error.lines[0] ?? "")}`,
      relatedInformation: faultsOf(error, snapshot).flatMap(({ at, message }) =>
        at ? [{ location: snapshot.locationOf(at), message }] : [],
      ),
    },
  ];
}
