import { expect, it } from "vitest";
import { YamlGenerator } from "../../scripts/yaml/generate.js";
import { differencesFromPyYaml, python } from "../../scripts/yaml/pyyaml.js";
import { ACCEPTED, REFUSED, SCALARS } from "./tables.js";

const random = new YamlGenerator(1);
const PIECES = "0 0 1 7 8 59 60 _ . . : : - + e E e+ e-1 0x 0b f inf nan on No ~ 2024-02- 29 30 T 10:00:00 Z".split(
  " ",
);
const scalar = () => Array.from({ length: 1 + random.below(5) }, () => random.pick(PIECES)).join("");

it.for([
  ["the scalar table", SCALARS.map(([text]) => `a: ${text}`)],
  ["what is accepted", ACCEPTED.map(([, text]) => text)],
  ["what is refused", REFUSED.map(([text]) => text)],
  ["generated scalars", Array.from({ length: 4000 }, () => `a: ${scalar()}`)],
  ["generated documents", Array.from({ length: 200 }, () => random.document())],
])("agrees with the real PyYAML on %s", { timeout: 60_000 }, ([, texts], { skip }) => {
  skip(!python && !process.env.REQUIRE_PYYAML, "no Python with PyYAML is installed");
  expect(differencesFromPyYaml(texts).map((found) => ({ ...found, text: texts[found.index] }))).toEqual([]);
});
