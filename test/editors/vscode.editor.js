import { chmodSync, existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { CLI, project } from "../support/cli.js";
import { openInVsCode, PATIENCE_MS } from "./code-server.js";

const PREFILL = `tensor_parallel_size: 4
max_num_tokens: 8192
disable_overlap_scheduler: true
kv_cache_config:
  dtype: fp8
cache_transceiver_config:
  backend: NIXL
  transceiver_runtime: PYTHON
`;
const DECODE = `tensor_parallel_size: 4
max_num_tokens: 8192
kv_cache_config:
  dtype: nvfp4
  free_gpu_memory_fraction: 0.85
cache_transceiver_config:
  backend: NIXL
`;

/** A key press is lost if the workbench is still busy, so each step is repeated until it shows its effect. */
function until(locator, action) {
  const step = async () => {
    await action();
    await locator.first().waitFor({ timeout: 10_000 });
  };
  return vi.waitFor(step, { timeout: PATIENCE_MS, interval: 200 });
}

test("the packaged extension shows the problem, applies its quick fix, completes and explains", async () => {
  const folder = project({ "deploy/prefill.yaml": PREFILL, "deploy/decode.yaml": DECODE });
  const page = await openInVsCode(folder.path("deploy"), "decode.yaml");
  const word = (text) => page.locator(".editor-instance .view-line").getByText(text, { exact: true });
  const problem = (text) => page.locator(".markers-panel .monaco-list-row", { hasText: text });
  // By keyboard alone, since a click would depend on what overlays the text.
  const pressOn =
    (text, ...keys) =>
    async () => {
      const downs = DECODE.slice(0, DECODE.indexOf(text))
        .match(/\n/g)
        .map(() => "ArrowDown");
      await page.keyboard.press("Escape");
      await page.locator(".editor-instance .monaco-editor").getByRole("textbox").first().focus();
      for (const key of ["Control+Home", ...downs, "End", "ArrowLeft", ...keys]) await page.keyboard.press(key);
    };

  await page.locator(".editor-instance .squiggly-error").first().waitFor();
  await until(problem("but no transceiver_runtime"), pressOn("NIXL", "Control+Shift+M"));
  await problem("decode stores the KV cache as nvfp4").first().waitFor();

  const fix = page.locator(".action-widget .monaco-list-row", { hasText: "Add transceiver_runtime: PYTHON" });
  await until(word("transceiver_runtime"), async () => {
    await pressOn("NIXL", "Control+.")();
    await fix.waitFor({ timeout: 10_000 });
    // The picture in the manual is taken here.
    if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
    await page.keyboard.press("Enter");
  });
  await problem("but no transceiver_runtime").waitFor({ state: "detached" });
  const saved = async () => {
    await pressOn("NIXL", "Control+S")();
    expect(folder.read("deploy/decode.yaml")).toBe(`${DECODE}  transceiver_runtime: PYTHON\n`);
  };
  await vi.waitFor(saved, { timeout: PATIENCE_MS, interval: 1000 });

  const hover = page.locator(".monaco-hover", { hasText: "On prefill: fp8" });
  await until(hover, pressOn("dtype", "Control+K", "Control+I"));

  const suggestion = page.locator(".suggest-widget .monaco-list-row", { hasText: "attention_dp_config" });
  await until(suggestion, pressOn("NIXL", "Control+End", "Control+Space"));
});

test("the extension runs the command that the settings name, and applies all safe fixes", async () => {
  const folder = project({
    "deploy/decode.yaml": DECODE,
    "deploy/.disagg-lint.yaml": "rules:\n  nixl-requires-runtime: { runtime: PYTHON }\n",
    "own-lint": `#!/bin/sh\ntouch "$0.ran"\nexec "${process.execPath}" "${CLI}" "$@"\n`,
  });
  chmodSync(folder.path("own-lint"), 0o755);
  const page = await openInVsCode(folder.path("deploy"), "decode.yaml", {
    "disagg-lint.path": folder.path("own-lint"),
  });
  await page.locator(".editor-instance .squiggly-error").first().waitFor();
  expect(existsSync(folder.path("own-lint.ran"))).toBe(true);

  await until(page.locator(".editor-instance .view-line", { hasText: "transceiver_runtime" }), async () => {
    await page.keyboard.press("Escape");
    await page.keyboard.press("F1");
    await page.locator(".quick-input-widget input").fill(">disagg-lint: Apply all safe fixes", { timeout: 10_000 });
    await page
      .locator(".quick-input-widget .monaco-list-row", { hasText: "Apply all safe" })
      .click({ timeout: 10_000 });
  });
  await page.locator(".editor-instance .squiggly-error").first().waitFor({ state: "detached" });
});
