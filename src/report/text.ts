// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must never reach a terminal
const UNPRINTABLE = /[\u0000-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;
const NAMED: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Text from a user's file, on one line and with nothing that a terminal or a log viewer would act on. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => NAMED[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** JSON escapes the C0 controls only; the rest stay valid JSON as escapes too. */
export function toJson(value: unknown): string {
  const lines = JSON.stringify(value, null, 2);
  return `${lines.replace(/[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g, printable)}\n`;
}

const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]/g;

/** Terminal columns. An emoji is two UTF-16 units and two columns, so its length is already right. */
export function widthOf(text: string): number {
  return text.length + (text.match(WIDE)?.length ?? 0) - (text.match(/[\u0300-\u036f]/g)?.length ?? 0);
}

export type Paint = (text: string) => string;
export type Palette = Readonly<Record<"error" | "warning" | "info" | "bold" | "dim" | "accent", Paint>>;

export function paletteOf(hasColour: boolean): Palette {
  const paint =
    (codes: string): Paint =>
    (text) =>
      hasColour && text ? `\u001b[${codes}m${text}\u001b[0m` : text;
  return {
    error: paint("1;31"),
    warning: paint("1;33"),
    info: paint("1;36"),
    bold: paint("1"),
    dim: paint("2"),
    accent: paint("1;34"),
  };
}
