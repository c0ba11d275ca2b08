import { formatPatch, type StructuredPatch, structuredPatch } from "diff";
import type { Change } from "../lint/fix/trial.js";
import { displayPath } from "../lint/places.js";
import { maskSecrets } from "../model/secrets.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a patch keeps tabs and line ends, but no escapes
const ESCAPES = /[\u0000-\u0008\u000b\u000c\u000e-\u001f\u007f-\u009f]|\r(?!\n)/g;

/** A unified diff that `git apply` takes. It gives less context rather than show a secret. */
export function patchOf({ path, before, after }: Change, cwd: string): string {
  const name = displayPath(path, cwd);
  const patch = (old: string, changed: string, context: number): StructuredPatch =>
    structuredPatch(`a/${name}`, `b/${name}`, old, changed, undefined, undefined, { context });
  const [maskedBefore = "", maskedAfter = ""] = [before, after].map((text) => maskSecrets({ path, text }).text);
  const safeText = (context: number): string => formatPatch(patch(maskedBefore, maskedAfter, context));
  const context = [3, 2, 1].find((lines) => safeText(lines) === formatPatch(patch(before, after, lines))) ?? 0;
  return safeText(context)
    .replace(/^=+\n/, "")
    .replace(ESCAPES, (char) =>
      JSON.stringify(char)
        .slice(1, -1)
        .replace(/^[^\\]$/, "?"),
    );
}
