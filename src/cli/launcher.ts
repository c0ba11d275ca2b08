import { readFileSync, writeFileSync } from "node:fs";
import { Script } from "node:vm";

// Compiling the bundle would take longer than linting a file, so the build stores V8's bytecode beside it.
// Another version of Node rejects that bytecode and compiles as usual.

const bundle = `${__dirname}/main.js`;
const bytecode = `${__dirname}/main.bytecode`;
/** Set by the build alone. */
const isRecording = process.env.DISAGG_LINT_RECORD_BYTECODE === "1";

function storedBytecode(): Buffer | undefined {
  try {
    return readFileSync(bytecode);
  } catch {
    return undefined;
  }
}

// The bundle is one ASCII function expression.
const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, cachedData: storedBytecode() });
if (isRecording) process.on("exit", () => writeFileSync(bytecode, script.createCachedData()));
script.runInThisContext()(require, { exports: {} }, __dirname);
