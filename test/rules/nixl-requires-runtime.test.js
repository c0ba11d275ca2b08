import { expect, test } from "vitest";
import { aggregatedFile, perfSanityFile, recipeFile, workers } from "../support/configs.js";
import { findingsOf, fixFiles, lintFiles } from "../support/lint.js";

const RULE = "nixl-requires-runtime";
const omitted = { cache_transceiver_config: { transceiver_runtime: undefined } };
const onImage = (version) =>
  recipeFile("trtllm", workers({ both: omitted }), { model: { container: `nvidia/tensorrt-llm/release:${version}` } });
const withOptions = (options, config) => ({ ".disagg-lint.yaml": `rules:\n  ${RULE}: ${options}`, "a.yaml": config });

test("points at the backend's entry", () => {
  expect(findingsOf(RULE, "cache_transceiver_config:\n  backend: NIXL")).toMatchObject([
    { severity: "error", line: 2, column: 3, endLine: 2, endColumn: 16, path: "cache_transceiver_config.backend" },
  ]);
});

test.each([
  ["a runtime", "backend: NIXL, transceiver_runtime: CPP"],
  ["an explicit null, which means C++", "backend: NIXL, transceiver_runtime: null"],
  ["a template hole", 'backend: NIXL, transceiver_runtime: "${RUNTIME}"'],
  ["a misspelt key, which is another rule's", "backend: NIXL, transciever_runtime: CPP"],
  ["DEFAULT", "backend: DEFAULT"],
  ["UCX", "backend: UCX"],
])("is silent on %s", (_, block) => {
  expect(findingsOf(RULE, `cache_transceiver_config: { ${block} }`)).toEqual([]);
});

test("a blank names no runtime, and the fix fills it in", () => {
  const config = "cache_transceiver_config:\n  backend: NIXL\n  transceiver_runtime:";
  expect(fixFiles(config, { unsafe: true })).toEqual({ "config.yaml": `${config} PYTHON\n` });
});

test("is silent before the key existed, and on an aggregated server", () => {
  expect(findingsOf(RULE, onImage("1.3.0rc5"))).toEqual([]);
  expect(findingsOf(RULE, onImage("1.3.0rc10"))).toHaveLength(2);
  expect(findingsOf(RULE, aggregatedFile({ cache_transceiver_config: { backend: "NIXL" } }))).toEqual([]);
});

test("include-default checks DEFAULT too", () => {
  const config = "cache_transceiver_config: { backend: DEFAULT }";
  expect(findingsOf(RULE, withOptions("{ include-default: true }", config))).toHaveLength(1);
});

test.each([
  ["1.3.0rc10", undefined, false],
  ["1.3.0rc24", undefined, false],
  ["1.4.0rc2", undefined, true],
  ["1.3.0rc10", "trtllm@1.4", false],
])("on %s with target %s, writing PYTHON is safe: %s", (version, target, safe) => {
  expect(findingsOf(RULE, onImage(version), { target })[0].fix.safe).toBe(safe);
});

test("the configured runtime is a safe fix", () => {
  const config = "cache_transceiver_config:\n  backend: NIXL  # fast\n  max_tokens_in_buffer: 64";
  expect(fixFiles(withOptions("{ runtime: CPP }", config))).toEqual({
    "a.yaml":
      "cache_transceiver_config:\n  backend: NIXL  # fast\n  transceiver_runtime: CPP\n  max_tokens_in_buffer: 64\n",
  });
});

test("the fix follows the peer", () => {
  const config = perfSanityFile({
    prefill: omitted,
    decode: { cache_transceiver_config: { transceiver_runtime: "CPP" } },
  });
  expect(fixFiles(config, { unsafe: true })["config.yaml"].match(/transceiver_runtime: \w+/g)).toEqual([
    "transceiver_runtime: CPP",
    "transceiver_runtime: CPP",
  ]);
});

test("an aliased block is reported and fixed once, at its anchor", () => {
  const config = `
    context_servers:
      cache_transceiver_config: &transfer
        backend: NIXL
    generation_servers:
      cache_transceiver_config: *transfer`;
  expect(findingsOf(RULE, config)).toHaveLength(1);
  const fixed = fixFiles(config, { unsafe: true })["config.yaml"];
  expect(fixed.match(/transceiver_runtime/g)).toHaveLength(1);
  expect(lintFiles(fixed).findings).toEqual([]);
});
