import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { editorOn } from "../lsp/client.js";
import { graphWith, PINNED, recipeWith, withOverride } from "../lsp/samples.js";
import { project, REPOSITORY } from "../support/cli.js";
import { aggregatedFile, perfSanityFile, serveFile } from "../support/configs.js";

const SERVER = fileURLToPath(new URL("node_modules/yaml-language-server/bin/yaml-language-server", import.meta.url));
const schemaPath = (name) => join(REPOSITORY, "schemas", `${name}.schema.json`);

/** With no schema store and no Kubernetes catalogue, it has only the schemas that the test names. */
async function plainEditor(schemas = {}) {
  const off = { enable: false };
  const settings = { yaml: { validate: true, completion: true, schemaStore: off, kubernetesCRDStore: off, schemas } };
  const capabilities = { workspace: { configuration: true } };
  const editor = await editorOn(project(), { command: [SERVER, "--stdio"], capabilities, settings });
  const messages = async (path, text) => {
    editor.write(path, text);
    return (await editor.diagnostics(path)).map(({ message }) => message);
  };
  return { editor, messages };
}

function withSchema(name, text) {
  return `# yaml-language-server: $schema=${pathToFileURL(schemaPath(name))}\n${text}`;
}

const recipe = recipeWith("trtllm", PINNED, PINNED);

test.each([
  ["trtllm-worker", PINNED],
  ["trtllm-serve", serveFile()],
  ["perf-sanity", perfSanityFile()],
  ["perf-sanity-aggregated", aggregatedFile({ cache_transceiver_config: { backend: "NIXL" } })],
  ["srt-slurm", recipe],
])("%s accepts a clean file, flags a typo and completes a key", async (name, text) => {
  const { editor, messages } = await plainEditor();
  const clean = withSchema(name, text);
  expect(await messages("clean.yaml", clean)).toEqual([]);
  const typo = clean.replace("backend: NIXL", "bakend: NIXL");
  expect(await messages("typo.yaml", typo)).toEqual([expect.stringContaining("bakend")]);
  const { items } = await editor.at("completion", "typed.yaml", clean.replace(/( +)backend: NIXL/, "$&\n$1max_t‸"));
  expect(items.map(({ label }) => label)).toContain("max_tokens_in_buffer");
});

test.each([
  ["srt-slurm", withOverride(recipe, "zip_override_size", "resources:\n  decode_nodes: [1, 2]")],
  ["dynamo", graphWith("true", "true")],
  ["settings", "target: trtllm@1.4\nrules:\n  name-mismatch: off\n"],
])("%s loads, and accepts a clean file", async (name, text) => {
  const { messages } = await plainEditor();
  expect(await messages("clean.yaml", withSchema(name, text))).toEqual([]);
});

test("a schema can be tied to a folder in the editor's settings", async () => {
  const { editor } = await plainEditor({ [schemaPath("trtllm-worker")]: "engine/*.yaml" });
  editor.write("engine/a.yaml", "max_batch_sise: 8\n");
  await expect
    .poll(async () => (await editor.diagnostics("engine/a.yaml")).map(({ message }) => message), { timeout: 60_000 })
    .toEqual([expect.stringContaining("max_batch_sise")]);
});

// Other people's configs are not in this repository. PERF_SANITY names a checkout's tests/scripts/perf-sanity.
test.runIf(process.env.PERF_SANITY)("upstream's perf-sanity configs raise nothing", async () => {
  const { messages } = await plainEditor();
  const folder = resolve(process.env.PERF_SANITY);
  const configs = readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith(".yaml"))
    .map((path) => [path, readFileSync(join(folder, path), "utf8")])
    .filter(([, text]) => /^(worker_config|server_configs):/m.test(text));
  expect(configs.length).toBeGreaterThan(0);
  const raised = [];
  for (const [path, text] of configs) {
    const name = /^worker_config:/m.test(text) ? "perf-sanity" : "perf-sanity-aggregated";
    raised.push(...(await messages(path, withSchema(name, text))).map((message) => `${path}: ${message}`));
  }
  expect(raised).toEqual([]);
});
