import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { cursorIn, editorOn } from "./client.js";
import { graphWith, manifestWith, NIXL, PINNED, UNPINNED, workerWith } from "./samples.js";

async function start(files) {
  const editor = await editorOn(project(files));
  const labels = async (text) => (await editor.at("completion", "a.yaml", text)).map(({ label }) => label);
  async function take(text, rule, title) {
    editor.write("a.yaml", text);
    const { range } = (await editor.diagnostics("a.yaml")).find(({ code }) => code === rule);
    editor.apply((await editor.actions("a.yaml", range)).find((action) => action.title.startsWith(title)));
    return { underlined: range, text: editor.text("a.yaml") };
  }
  return { editor, labels, take };
}

describe("inside a ConfigMap's block scalar", () => {
  test("a finding and its fix land on the real line", async () => {
    const { take } = await start();
    const { underlined, text } = await take(manifestWith(PINNED, UNPINNED), NIXL, "Add");
    expect(underlined).toEqual({ start: { line: 12, character: 6 }, end: { line: 12, character: 19 } });
    expect(text).toBe(manifestWith(PINNED, PINNED));
  });

  test("so does an ignore comment", async () => {
    const { take } = await start();
    const ignored = UNPINNED.replace("  backend", `  # disagg-lint ignore ${NIXL} -- reason\n  backend`);
    expect((await take(manifestWith(PINNED, UNPINNED), NIXL, "Ignore")).text).toBe(manifestWith(PINNED, ignored));
  });

  test("keys and values complete, also beside another half-typed line", async () => {
    const { labels } = await start();
    expect(await labels(manifestWith(`${PINNED}  max_t‸\n`, PINNED))).toContain("max_tokens_in_buffer");
    expect(await labels(manifestWith(PINNED, `max_se\n${PINNED}kv_‸\n`))).toContain("kv_cache_config");
    expect(await labels(manifestWith(PINNED, UNPINNED.replace("NIXL", "‸")))).toContain("UCX");
  });

  test("hover and definition know the other worker", async () => {
    const { editor } = await start();
    const text = cursorIn(manifestWith(workerWith("fp8"), workerWith("nvfp4")), "dtype");
    expect((await editor.at("hover", "a.yaml", text)).contents.value).toContain("On decode: `nvfp4`");
    expect((await editor.at("definition", "a.yaml", text)).map(editor.read)).toEqual([["a.yaml", 20, "dtype"]]);
  });

  test("hover describes a key that the command overrides", async () => {
    const { editor } = await start();
    const override = ` --override-engine-args '{"max_batch_size": 2}'`;
    const text = cursorIn(manifestWith(PINNED, PINNED).replace("/engine/prefill.yaml", `$&${override}`), "max_batch");
    expect((await editor.at("hover", "a.yaml", text)).contents.value).toContain("`max_batch_size`**: integer");
  });
});

test("a mounted path leads to its ConfigMap entry, in a sibling file", async () => {
  const [configMap, graph] = manifestWith(PINNED, PINNED).split("---\n");
  const { editor } = await start({ "maps.yaml": configMap });
  const targets = await editor.at("definition", "a.yaml", cursorIn(graph, "/engine/decode.yaml"));
  expect(targets.map(editor.read)).toEqual([["maps.yaml", 10, "decode.yaml"]]);
});

describe("in a worker's command", () => {
  const command = (engine, role, more) =>
    `python3 -m dynamo.${engine} --model demo \\\n  --disaggregation-mode ${role} \\\n  ${more}`;
  const graph = (engine, prefill, decode) =>
    graphWith(command(engine, "prefill", prefill), command(engine, "decode", decode));

  test("the engine's flags and their values complete", async () => {
    const { editor, labels } = await start();
    const items = await editor.at("completion", "a.yaml", graph("sglang", "--tp 1 --page-‸", "--tp 1"));
    const { textEdit } = items.find(({ label }) => label === "page-size");
    expect([editor.read({ uri: editor.uriOf("a.yaml"), ...textEdit })[2], textEdit.newText]).toEqual([
      "page-",
      "page-size",
    ]);
    expect(items.map(({ label }) => label)).not.toContain("tp-size");
    expect(await labels(graph("vllm", "--‸", "--block-size 16"))).toContain("kv-transfer-config");
    expect(await labels(graph("sglang", "--disaggregation-transfer-backend ‸", "--tp 1"))).toContain("nixl");
  });

  test("flags complete in a list of arguments too", async () => {
    const { labels } = await start();
    const listed = graph("sglang", "--tp 1", "--tp 1").replace(
      /command: .*\n( +)args:\n[\s\S]*?--tp 1\n/,
      "command: [python3, -m, dynamo.sglang]\n$1args:\n$1  - --tp\n$1  - '1'\n$1  - --page‸\n",
    );
    expect(await labels(listed)).toContain("page-size");
  });

  test("hover gives the other worker's value", async () => {
    const { editor } = await start();
    const text = cursorIn(graph("sglang", "--page-size 64", "--page-size=16"), "page-size");
    expect((await editor.at("hover", "a.yaml", text)).contents.value).toContain("On decode: `16`");
  });

  test("an ignore comment goes above the script, where it cannot cut the command short", async () => {
    const { take } = await start();
    const before = graph("sglang", "--page-size big", "--tp 1");
    const comment = "# disagg-lint ignore invalid-value -- reason";
    expect((await take(before, "invalid-value", "Ignore")).text).toBe(before.replace(/( +)- \|/, `$1${comment}\n$&`));
  });
});

test("Kubernetes objects that are not ours get no completion", async () => {
  const { labels } = await start();
  expect(await labels(`${manifestWith(PINNED, PINNED)}---\nkind: Service\nspec:\n  ‸\n`)).toEqual([]);
});
