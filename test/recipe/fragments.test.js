import { expect, test } from "vitest";
import { merge } from "../support/configs.js";
import { only, problemsOf, recipe, secondLayout, textOf } from "./support.js";

const fragment = (changes = {}) => merge(secondLayout({ model: undefined, resources: { gpu_type: "b200" } }), changes);
const decode = (changes) => fragment({ roles: { decode: changes } });

test.each([
  ["as it is", fragment()],
  ["under base", { base: fragment(), override_a: { name: "a" } }],
  ["with a benchmark that lacks its load", fragment({ benchmark: { type: "sa-bench" } })],
  ["without worker counts", decode({ workers: undefined })],
  ["with a reference to the cluster", decode({ args: { "hicache-size": "@dram.per-gpu-gb" } })],
])("a recipe without a model is a fragment, and clean %s", (_, file) => {
  expect(problemsOf(file)).toEqual([]);
});

test("a fragment's workers are checked", () => {
  expect(problemsOf(decode({ args: { "tensor-parallel-size": 2 } }))).toEqual(only("idle-gpus", "2 idle"));
});

test("a fragment that does not parse is reported", () => {
  expect(problemsOf(`${textOf({ base: fragment() })}override_a: [\n`)).toMatchObject([{ rule: "yaml-syntax" }]);
});

test("a recipe with part of a model is no fragment", () => {
  expect(problemsOf(fragment({ model: { path: "a", precision: "fp8" } }))).toEqual(only("missing-key", "container"));
});

test("a key that base lacks is one finding there, and one that a job deletes is that job's", () => {
  const groups = { override_a: { name: "a", model: { path: "a" } }, override_b: { name: "b", model: { path: "b" } } };
  const lacking = (changes) => problemsOf({ base: recipe(changes), ...groups });
  expect(lacking({ model: { container: undefined } })).toEqual(
    only("missing-key", "container", { line: 3, jobs: ["a", "b"] }),
  );
  const plain = { override_a: { name: "a" }, override_b: { name: "b" } };
  expect(problemsOf({ base: recipe({ model: undefined }), ...plain })).toEqual(
    only("missing-key", "model", { line: 1 }),
  );
  const deleting = { base: recipe(), ...plain, override_b: { name: "b", model: { container: null } } };
  expect(problemsOf(deleting)).toEqual(only("missing-key", "container", { jobs: ["b"] }));
});
