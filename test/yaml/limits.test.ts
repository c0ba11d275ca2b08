import { expect, it } from "vitest";
import { parseEmbedded } from "../../src/yaml/embedded.js";
import { MAX_DEPTH, MAX_FALLBACK_TOKENS, MAX_FILE_BYTES, MAX_NODES } from "../../src/yaml/limits.js";
import { problemOf, read } from "./support.js";

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const chain = (count, value) => `a0: &a0 {b: 1}\n${lines(count, (i) => `a${i + 1}: &a${i + 1} ${value(`*a${i}`)}`)}`;
const SLOW = { timeout: 60_000 };

it.each([
  ["size", () => "#".repeat(MAX_FILE_BYTES + 1), "larger than"],
  ["flow nesting", () => nested(MAX_DEPTH + 1), "levels deep"],
  ["block nesting", () => "- ".repeat(100_000), "levels deep"],
  ["nesting in the full reader", () => `!!seq ${nested(100_000)}`, "levels deep"],
  ["nesting through aliases", () => chain(MAX_DEPTH, (alias) => `[${alias}]`), "levels deep"],
  ["nodes", () => `[${"1,".repeat(MAX_NODES)}]`, "more than"],
  ["alias expansion", () => chain(40, (alias) => `[${alias}, ${alias}]`), "aliases expanded"],
  ["merge expansion", () => chain(40, (alias) => `{<<: [${alias}, ${alias}]}`), "aliases expanded"],
  ["aliased text", () => `- &a ${"x".repeat(100_000)}\n${"- *a\n".repeat(1000)}`, "aliases expanded"],
  ["directives", () => `${lines(1000, (i) => `%TAG !a${i}! b`)}\n---\n`, "plain, valid YAML"],
])("refuses too much %s", SLOW, (_, make, message) => {
  expect(read(make()).problem).toMatchObject({ kind: "limit", message: expect.stringContaining(message) });
});

it("points at what a large file needed the full reader for", SLOW, () => {
  expect(problemOf(`a: 1\nb: !!str 2\nc: [${"1,".repeat(MAX_FALLBACK_TOKENS)}]`)).toMatch(/^2:4 a file this large/);
});

it("shares one budget among a document's embedded texts", () => {
  const host = JSON.stringify(chain(15, (alias) => `[${alias}, ${alias}]`));
  const kinds = read(`[${host}, ${host}]`).documents[0].items.map((item) => parseEmbedded(item).problem?.kind);
  expect(kinds).toEqual([undefined, "limit"]);
});

it("reads up to the depth limit in both readers", () => {
  expect(problemOf(nested(MAX_DEPTH))).toBeUndefined();
  expect(problemOf(`!!seq ${nested(MAX_DEPTH)}`)).toBeUndefined();
});

it("reads an expert table in both readers", SLOW, () => {
  const table = lines(61, (layer) => `${layer}: [${Array.from({ length: 416 }, (_, slot) => slot % 256).join(", ")}]`);
  expect(table.length).toBeGreaterThan(100_000);
  expect(problemOf(table)).toBeUndefined();
  expect(problemOf(`${table}\na: !!str 1`)).toBeUndefined();
});

it.each(["b ", "1:", " ", "-", "\xa0"])("reads a line of millions of %j", SLOW, (piece) => {
  expect(problemOf(`a: 1${piece.repeat(1_500_000)}c`)).toBeUndefined();
  expect(problemOf(`#\xa0\n${piece.repeat(3_000_000)}c\n]`)).toBeDefined();
});
