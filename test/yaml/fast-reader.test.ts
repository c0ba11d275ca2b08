import { expect, it } from "vitest";
import { YamlGenerator } from "../../scripts/yaml/generate.js";
import { compareReaders } from "../../scripts/yaml/readers.js";
import { read } from "./support.js";

it.each([
  "a:\n  b: 1 # c\n  d:\n  - e: f\n    g:\n  - - h\n",
  "---\r\na: &x\r\n  b: 'c'\r\nd:\r\n  <<: *x\r\n---\r\ne: 1",
  'a: [1, "b",\n  # c\n  {d: e}]\nf: one\n  two\n',
  "a: |\n  b\n\nc: >- # d\n  e\n",
  '{"a":{"b": [1, null]}}',
  `a: ${"b ".repeat(5000)}`,
])("reads ordinary text %# itself", (text) => {
  expect(compareReaders(text)).toBe("same");
});

it.each([
  ["generated", (random) => random.document(), 0.5],
  ["mutated", (random) => random.mutate(random.document()), 0.1],
])("builds the full reader's tree for %s documents", { timeout: 60_000 }, (_, make, leastShare) => {
  const random = new YamlGenerator(2);
  const texts = Array.from({ length: 1000 }, () => make(random));
  const outcomes = texts.map(compareReaders);
  expect(texts.filter((_, index) => outcomes[index] === "different")).toEqual([]);
  expect(outcomes.filter((outcome) => outcome === "same").length).toBeGreaterThan(texts.length * leastShare);
  for (const text of texts) expect(() => read(text)).not.toThrow();
});
