import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { project } from "./support/cli.js";
import { workerFiles } from "./support/configs.js";

const library = createRequire(import.meta.url)("../dist/index.js");
const { lintPaths, lintText } = library;
const NIXL = "cache_transceiver_config:\n  backend: NIXL\n";

test("exports two functions", () => {
  expect(Object.keys(library).sort()).toEqual(["lintPaths", "lintText"]);
});

test("lintPaths gives what --format json prints", () => {
  const folder = project({ "a.yaml": NIXL });
  expect(lintPaths(["."], { cwd: folder.root })).toEqual(folder.json([]));
});

test("lintText takes options, and sees siblings only with a filename", () => {
  expect(lintText(NIXL, { rules: { "nixl-requires-runtime": "info" } }).findings).toMatchObject([{ severity: "info" }]);
  expect(lintText(NIXL, { target: "trtllm@1.2" }).findings).toEqual([]);
  const files = workerFiles({ decode: { cache_transceiver_config: { transceiver_runtime: "CPP" } } });
  const cwd = project({ "prefill.yaml": files["prefill.yaml"] }).root;
  expect(lintText(files["decode.yaml"], { cwd }).findings).toEqual([]);
  expect(lintText(files["decode.yaml"], { cwd, filename: "decode.yaml" }).findings).toMatchObject([
    { rule: "runtime-mismatch" },
  ]);
});

test.each([
  { target: "1.4" },
  { dialect: "toml" },
  { only: ["nope"] },
  { only: ["policy/nope"] },
  { target: ["trtllm@1.2", "trtllm@1.4"] },
  { rules: { "unknown-key": "loud" } },
])("refuses %j", (options) => {
  expect(() => lintText(NIXL, options)).toThrow(expect.objectContaining({ name: "UsageError" }));
});
