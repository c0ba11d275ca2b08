import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { perfSanityFile } from "../support/configs.js";
import { cursorIn, editorOn } from "./client.js";
import { PINNED, recipeWith, UNPINNED, withOverride, workerWith } from "./samples.js";

async function hoverOn(text, files, path = "ctx.yaml") {
  const editor = await editorOn(project(files));
  return (await editor.at("hover", path, text))?.contents.value;
}

async function targetsOf(text, files, path = "ctx.yaml") {
  const editor = await editorOn(project(files));
  return (await editor.at("definition", path, text)).map(editor.read);
}

describe("hover", () => {
  test("gives the description, type, values, default and history, and the other worker's value", async () => {
    const text = await hoverOn(cursorIn(PINNED, "transceiver_runtime"), {
      "gen.yaml": PINNED.replace("PYTHON", "CPP"),
    });
    expect(text).toContain("`cache_transceiver_config.transceiver_runtime`**: string \\| null");
    expect(text).toContain("Implementation of the transfer");
    expect(text).toContain("Values: `CPP`, `PYTHON`, `auto`");
    expect(text).toMatch(/Default: `null` before 1\.3\.0rc21, .* then `PYTHON`/);
    expect(text).toContain("Since 1.3.0rc6");
    expect(text).toContain("On decode: `CPP`");
  });

  test("gives the default of the worker's own version", async () => {
    const recipe = recipeWith("trtllm", PINNED, UNPINNED, "nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc24");
    const text = await hoverOn(cursorIn(recipe, "transceiver_runtime"));
    expect(text).toContain("Default in TensorRT-LLM 1.3.0rc24: `auto`");
    expect(text).toContain("On decode: `auto` (default)");
  });

  test("knows a flag by any spelling, on either side", async () => {
    const text = await hoverOn(cursorIn(recipeWith("sglang", "tp_size: 4", "tensor-parallel-size: 2"), "tp_size"));
    expect(text).toContain("`tensor-parallel-size`**: integer");
    expect(text).toContain("On decode: `2`");
  });

  test("in an override gives the other worker's value in that job", async () => {
    const base = recipeWith("sglang", "page-size: 64", "page-size: 64");
    const file = withOverride(base, "override_small", "backend:\n  sglang_config:\n    decode:\n      page-size: 16");
    expect(await hoverOn(cursorIn(file, "page-size", "last"))).toMatch(/On prefill in `.*small`: `64`/);
  });

  test("on a finding explains the rule", async () => {
    const text = await hoverOn(cursorIn(UNPINNED, "NIXL"));
    expect(text).toContain("**nixl-requires-runtime**");
    expect(text).toContain("two KV cache transceivers");
  });

  test("works while another line is half typed", async () => {
    expect(await hoverOn(cursorIn(`max_se\n${PINNED}`, "backend"))).toContain("Transport for the cache");
  });

  test.each([
    ["sglang", "api-key: one", "api-key: hunter2", "api-key"],
    ["trtllm", "env_overrides: { HF_TOKEN: one }", "env_overrides: { HF_TOKEN: hunter2 }", "HF_TOKEN"],
    ["trtllm", "tokenizer: one", "tokenizer: https://me:hunter2@example.invalid/t", "tokenizer"],
  ])("hides a secret: %s %s", async (engine, prefill, decode, key) => {
    const text = await hoverOn(cursorIn(recipeWith(engine, prefill, decode), key));
    expect(text).toContain("On decode: `***`");
    expect(text).not.toContain("hunter2");
  });

  test("keeps a file's text from becoming Markdown", async () => {
    const recipe = recipeWith("trtllm", "tokenizer: one", 'tokenizer: "`\\n\\n![x](y) ``"');
    expect(await hoverOn(cursorIn(recipe, "tokenizer"))).toContain("On decode: ``` `\\n\\n![x](y) `` ```");
  });

  test("is silent in YAML that is not ours", async () => {
    expect(await hoverOn("back‸end: x\nservices: {}\n", {}, "compose.yaml")).toBeUndefined();
  });
});

describe("go to definition", () => {
  test("leads to the other worker's key in another file", async () => {
    const targets = await targetsOf(cursorIn(workerWith("fp8"), "dtype"), {
      "gen.yaml": `# gen\n${workerWith("fp8")}`,
    });
    expect(targets).toEqual([["gen.yaml", 8, "dtype"]]);
  });

  test("leads to the other worker's flag, however it is spelt", async () => {
    const recipe = recipeWith("sglang", "tp_size: 4", "tensor-parallel-size: 4");
    expect(await targetsOf(cursorIn(recipe, "tensor-parallel-size"))).toEqual([["ctx.yaml", 8, "tp_size"]]);
  });

  test("leads nowhere if the other worker lacks the key", async () => {
    expect(await targetsOf(cursorIn(workerWith("fp8"), "dtype"), { "gen.yaml": PINNED })).toEqual([]);
  });

  test("leads from a path to its file", async () => {
    const config = perfSanityFile({ decode: { moe_config: { load_balancer: "tables/experts.yaml" } } });
    const files = { "tables/experts.yaml": "num_slots: 288\n" };
    expect(await targetsOf(cursorIn(config, "tables/"), files, "a.yaml")).toEqual([["tables/experts.yaml", 1, ""]]);
  });
});
