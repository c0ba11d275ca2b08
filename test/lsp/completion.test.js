import { describe, expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { project } from "../support/cli.js";
import { aggregatedFile, perfSanityFile, serveFile } from "../support/configs.js";
import { editorOn } from "./client.js";
import { PINNED, recipeWith, withOverride } from "./samples.js";

async function start(files) {
  const editor = await editorOn(project(files));
  const items = (text, path = "a.yaml", more = {}) => editor.at("completion", path, text, more);
  return {
    items,
    labels: async (...args) => (await items(...args)).map(({ label }) => label),
    async accept(text, label) {
      const { textEdit } = (await items(text)).find((item) => item.label === label);
      return TextDocument.applyEdits(TextDocument.create("", "", 0, editor.text("a.yaml")), [textEdit]);
    },
  };
}

const RC = (number) => `nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc${number}`;

describe("keys", () => {
  test("are those of the block at the cursor, without the ones that it has", async () => {
    const { labels } = await start();
    const found = await labels("cache_transceiver_config:\n  backend: NIXL\n  ‸\nmax_batch_size: 8\n");
    expect(found).toContain("transceiver_runtime");
    expect(found).not.toContain("backend");
    expect(found).not.toContain("max_num_tokens");
  });

  test.each([
    ["a word without a colon", "kv_cache_config:\n  enable_block_reuse: false\n  dt‸\nmax_batch_size: 8\n"],
    ["the first key of a block", "kv_cache_config:\n  dt‸\nmax_batch_size: 8\n"],
    ["another half-typed line above", "max_bat\nmax_seq_len: 8\nkv_cache_config:\n  dt‸\n"],
    ["another half-typed line below", "kv_cache_config:\n  dt‸\nmax_bat\nmax_seq_len: 8\n"],
    ["an open quote below", 'kv_cache_config:\n  dt‸\nmodel: "abc\nmax_seq_len: 8\n'],
    ["an open list above", "cuda_graph_config:\n  batch_sizes: [1, 2\nkv_cache_config:\n  dt‸\n"],
    ["an open flow map", "kv_cache_config: { enable_block_reuse: false, dt‸\nmax_batch_size: 8\n"],
    ["a flow map over several lines", "kv_cache_config: {\n  enable_block_reuse: false,\n  dt‸\n}\n"],
    ["CRLF and non-ASCII text", "# 😀 é\r\nkv_cache_config:\r\n  dt‸\r\nmax_batch_size: 8\r\n"],
  ])("are offered with %s", async (_, text) => {
    const { accept } = await start();
    expect(await accept(text, "dtype")).toBe(text.replace("dt‸", "dtype: "));
  });

  test("replace the whole word, and keep its colon and value", async () => {
    const { accept } = await start();
    expect(await accept("kv_cache_config:\n  dt‸yp: fp8\n", "dtype")).toBe("kv_cache_config:\n  dtype: fp8\n");
  });

  test("follow the worker's version", async () => {
    const { items } = await start();
    const typed = "cache_transceiver_config:\n  ‸";
    const runtimeIn = async (image) =>
      (await items(recipeWith("trtllm", typed, PINNED, image))).some(({ label }) => label === "transceiver_runtime");
    expect([await runtimeIn(RC(5)), await runtimeIn(RC(24))]).toEqual([false, true]);
  });

  test("follow the variant", async () => {
    const { labels } = await start();
    const of = (type) => labels(`speculative_config:\n  decoding_type: ${type}\n  ‸\n`);
    expect(await of("MTP")).toContain("use_relaxed_acceptance_for_thinking");
    expect(await of("NGram")).not.toContain("use_relaxed_acceptance_for_thinking");
  });

  test("of the format and of the worker come together where they share a map", async () => {
    const { labels } = await start();
    const section = serveFile().replace("  num_instances: 1\n", "  ‸\n");
    expect(await labels(section)).toEqual(expect.arrayContaining(["num_instances", "kv_cache_config"]));
    const server = aggregatedFile().replace("    max_batch_size", "    ‸\n    max_batch_size");
    expect(await labels(server)).toEqual(expect.arrayContaining(["model_name", "kv_cache_config"]));
  });

  test("of the format are offered around the workers", async () => {
    const { labels } = await start();
    expect(await labels(perfSanityFile().replace("benchmark:\n", "benchmark:\n  mu‸\n"))).toContain("multi_round");
  });

  test("are offered in an anchored block, by where it is used", async () => {
    const { labels } = await start();
    const text = "shared: &kv\n  ‸\nhardware: {}\nworker_config:\n  ctx:\n    kv_cache_config: *kv\n";
    expect(await labels(text)).toContain("free_gpu_memory_fraction");
  });

  test("are offered in a new file that is named like a worker's", async () => {
    const { labels } = await start();
    expect(await labels("kv‸", "decode.yaml")).toContain("kv_cache_config");
  });
});

describe("values", () => {
  test.each([
    ["after a space", "backend: ‸", "NIXL", "backend: NIXL"],
    ["right after the colon", "backend:‸", "NIXL", "backend: NIXL"],
    ["in quotes", 'backend: "NI‸"', "NIXL", 'backend: "NIXL"'],
    ["before a comment", "backend: U‸ # fast", "UCX", "backend: UCX # fast"],
    ["of a switch", "enable_pipelined_transfer: t‸", "true", "enable_pipelined_transfer: true"],
  ])("are offered %s", async (_, typed, label, result) => {
    const { accept } = await start();
    expect(await accept(`cache_transceiver_config:\n  ${typed}\n`, label)).toBe(
      `cache_transceiver_config:\n  ${result}\n`,
    );
  });

  test("are quoted where YAML would read them as something else", async () => {
    const { accept } = await start();
    const text = await accept(recipeWith("sglang", "disaggregation-mode: ‸", "tp-size: 4"), "null");
    expect(text).toMatch(/disaggregation-mode: ["']null["']/);
  });

  test("are marked as deprecated only from the version that says so", async () => {
    const { items } = await start();
    const tagsIn = async (image) => {
      const found = await items(recipeWith("trtllm", "cache_transceiver_config:\n  backend: ‸", PINNED, image));
      return found.find(({ label }) => label === "MPI").tags;
    };
    expect(await tagsIn(RC(24))).toBeUndefined();
    expect(await tagsIn("nvcr.io/nvidia/tensorrt-llm/release:1.4.0rc4")).toEqual([1]);
  });
});

describe("recipes", () => {
  test("get their engine's flags, without one that is there under another spelling", async () => {
    const { labels } = await start();
    const sglang = await labels(recipeWith("sglang", "tp-size: 4\ndis‸", "tp-size: 4"));
    expect(sglang).toContain("disaggregation-transfer-backend");
    expect(sglang).not.toContain("tensor-parallel-size");
    expect(sglang).not.toContain("kv-transfer-config");
    expect(await labels(recipeWith("vllm", "kv-‸", "block-size: 16"))).toContain("kv-transfer-config");
  });

  test("get flags with underscores where the others have them", async () => {
    const { labels } = await start();
    expect(await labels(recipeWith("sglang", "tp_size: 4\n‸", "tp_size: 4"))).toContain("mem_fraction_static");
  });

  test.each(["override_big", "zip_override_big"])("get keys in %s, also those that base has", async (name) => {
    const { labels } = await start();
    const base = recipeWith("sglang", "page-size: 64", "page-size: 64");
    const override = "backend:\n  sglang_config:\n    decode:\n      pa‸";
    expect(await labels(withOverride(base, name, override))).toContain("page-size");
    expect(await labels(withOverride(base, name, "resources:\n  dec‸"))).toContain("decode_nodes");
  });
});

test.each([
  ["in YAML that is not ours", "services:\n  web:\n    im‸\n"],
  ["in a comment", `${PINNED}# max‸\n`],
  ["in an open map", `${PINNED}env_overrides:\n  ‸\n`],
  ["under an unknown key", `${PINNED}whatever:\n  ‸\n`],
])("nothing is offered %s", async (_, text) => {
  const { labels } = await start();
  expect(await labels(text)).toEqual([]);
});

test("a space opens the list after a colon, but not in an indent", async () => {
  const { labels } = await start();
  const more = { context: { triggerKind: 2, triggerCharacter: " " } };
  expect(await labels("cache_transceiver_config:\n  backend: ‸\n", "a.yaml", more)).toContain("NIXL");
  expect(await labels("cache_transceiver_config:\n  ‸\n", "a.yaml", more)).toEqual([]);
});
