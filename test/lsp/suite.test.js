import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import {
  AGGREGATED,
  BUG,
  CONFIG,
  E2E,
  GEN_ONLY,
  GROOVY,
  LIST,
  LIST_NAME,
  SERVER,
  SMALL_LIST,
  STEM,
  suite,
  WAIVES,
} from "../suite/support.js";
import { project } from "../support/cli.js";
import { cursorIn, editorOn } from "./client.js";

async function start(changes, ...paths) {
  const folder = project(suite(changes));
  const editor = await editorOn(folder);
  for (const path of paths) editor.write(path);
  for (const path of paths) await editor.shows(path, []);
  return { folder, editor };
}

test("an edit to a config shows in it, and at the stage that it no longer fits", async () => {
  const { editor } = await start({}, CONFIG, GROOVY);
  editor.replace(CONFIG, "tensor_parallel_size: 8", "tensor_parallel_size: 16");
  const rulesIn = async (path) => (await editor.diagnostics(path)).map(({ code }) => code);
  expect(await rulesIn(CONFIG)).toContain("stage-mismatch");
  await expect.poll(() => rulesIn(GROOVY), { timeout: 30_000 }).toContain("stage-mismatch");
});

test("an open list notices that its config is gone", async () => {
  const { folder, editor } = await start({}, LIST);
  rmSync(folder.path(CONFIG));
  await editor.shows(LIST, ["unknown-test", "unknown-test"]);
});

test.each([
  [WAIVES, `${GEN_ONLY} ${BUG}\n${E2E} ${BUG}\n`, `e2e-${STEM}`, "e2e-gone", "# "],
  [GROOVY, suite()[GROOVY], `"${LIST_NAME}"`, '"l0_gone"', "// "],
])("%s gets findings from its buffer, which a comment can ignore", async (path, text, before, after, mark) => {
  const { editor } = await start({ [path]: text }, path);
  editor.replace(path, before, after);
  const finding = (await editor.diagnostics(path)).find(({ message }) => message.includes("gone"));
  const actions = await editor.actions(path, finding.range);
  editor.apply(actions.find(({ title }) => title === `Ignore this finding (${finding.code})`));
  expect(editor.text(path)).toContain(`\n${mark}disagg-lint ignore ${finding.code} -- reason\n`);
  expect((await editor.diagnostics(path)).map(({ code }) => code)).not.toContain(finding.code);
});

test.each([
  ["a listed id", LIST, STEM, CONFIG],
  ["a waived id", WAIVES, STEM, CONFIG],
  ["an aggregated id", SMALL_LIST, SERVER, AGGREGATED],
  ["a stage's list name", GROOVY, LIST_NAME, LIST],
])("%s leads to its definition", async (_, path, word, target) => {
  const { folder, editor } = await start({ [WAIVES]: `${E2E} ${BUG}\n` });
  const targets = await editor.at("definition", path, cursorIn(folder.read(path), word));
  expect(targets.map(({ uri }) => uri)).toEqual([editor.uriOf(target)]);
});

test("a test list completes its keys", async () => {
  const { folder, editor } = await start();
  const items = await editor.at("completion", LIST, folder.read(LIST).replace("wildcards:", "wi‸:"));
  expect(items.map(({ label }) => label)).toContain("wildcards");
});
