import { fstatSync, readSync, writeSync } from "node:fs";
import { type Palette, paletteOf } from "../report/text.js";
import { MAX_FILE_BYTES } from "../yaml/limits.js";

// Synchronous calls on the descriptors: output is complete when the process ends, and no stream code has to load.

const STDIN = 0;
const STDOUT = 1;
const STDERR = 2;

/** Repeats a call for as long as a non-blocking pipe is not ready. */
function whenReady(call: () => number): number {
  for (;;) {
    try {
      return call();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

function write(descriptor: number, content: string | Uint8Array): void {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  try {
    for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(descriptor, bytes, done));
  } catch (error) {
    // The reader has seen enough, as with `| head`. The exit code still tells the result.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE" && descriptor !== STDERR) throw error;
  }
}

export function print(content: string | Uint8Array): void {
  write(STDOUT, content);
}

export function printError(text: string): void {
  write(STDERR, text);
}

/** Stops one byte past the size limit. */
export function readStandardInput(): Buffer {
  const bytes = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);
  let length = 0;
  for (let count = -1; count !== 0 && length < bytes.length; length += count) {
    count = whenReady(() => readSync(STDIN, bytes, length, bytes.length - length, null));
  }
  return bytes.subarray(0, length);
}

/** Colour on a terminal, unless NO_COLOR is set; anywhere with FORCE_COLOR. */
export function paletteFor(stream: "stdout" | "stderr"): Palette {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return paletteOf(false);
  if (FORCE_COLOR) return paletteOf(FORCE_COLOR !== "0" && FORCE_COLOR !== "false");
  return paletteOf(TERM !== "dumb" && fstatSync(stream === "stdout" ? STDOUT : STDERR).isCharacterDevice());
}
