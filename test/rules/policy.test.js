import { expect, test } from "vitest";
import { perfSanityFile, recipeFile, serveFile, workers } from "../support/configs.js";
import { findingsOf } from "../support/lint.js";

const SETTINGS = { ".disagg-lint.yaml": "policies: {p: {require: env.MODE}}" };

test.each([
  ["a perf-sanity config", perfSanityFile(), true],
  ["a perf-sanity config that sets it", perfSanityFile({}, { environment: { worker_env_var: "MODE=1" } }), false],
  [
    "a recipe with a trtllm_serve frontend",
    recipeFile("trtllm", workers(), { frontend: { type: "trtllm_serve" } }),
    true,
  ],
  ["a server file, which starts no worker", serveFile(), false],
])("a required variable in %s", (_, config, isMissing) => {
  const messages = findingsOf("policy/p", { ...SETTINGS, "config.yaml": config }).map(({ message }) => message);
  expect([...new Set(messages)]).toEqual(isMissing ? ["MODE is not set, but must be"] : []);
});
