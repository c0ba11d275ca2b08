import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { FLOODS } from "./floods.js";

const OTHER = { "other/worker.yaml": "kv_cache_config:\n  dtype: [fp8]\n" };
const env = { NODE_OPTIONS: "--max-old-space-size=512" };

/** The messages about limits, after a run that fixes what it can and must still lint the other file. */
function refusalsOf(name, count) {
  const folder = project({ ...FLOODS[name](count), ...OTHER });
  const { findings, failures } = folder.json(["--fix", "--unsafe-fixes"], { env });
  expect(failures).toEqual([]);
  expect(findings.filter(({ file }) => file in OTHER)).toHaveLength(1);
  return findings.filter(({ rule }) => rule === "input-limit").map(({ message }) => message);
}

describe.each([
  ["blank lines", 4_190_000, 4_200_000, "limit of 4 MiB"],
  ["nesting", 99, 100, "100 levels"],
  ["aliases", 15, 17, "500"],
  ["merges", 10, 2000, "500"],
  ["graph sizes", 200_000, 400_000, "4 MiB"],
  ["unknown keys in perf-sanity", 2000, 10_000, "10000 different keys"],
  ["unknown keys in dynamo", 2000, 10_000, "10000 different keys"],
  ["wrong items", 5000, 400_000, "5000 findings"],
  ["jobs with unknown flags", 100, 900, "250000 keys and values"],
  ["jobs", 999, 1001, "1000 jobs"],
  ["fixes", 1000, 1001, "1000 servers"],
  ["aliased servers", 999, 1000, "1000 servers"],
  ["graphs", 500, 501, "1000 services"],
  ["services that differ", 100, 101, "2500 pairs"],
  ["commands in a script", 60_000, 70_000, "512 KiB"],
  ["listed tests", 1000, 10_001, "10000 tests"],
  ["blocks", 1000, 1001, "1000 blocks"],
  ["waivers", 1000, 10_001, "10000 lines"],
])("%s", (name, within, past, limit) => {
  test(`${within} are linted`, () => {
    expect(refusalsOf(name, within)).toEqual([]);
  });

  test(`${past} are refused`, () => {
    expect(refusalsOf(name, past)).toEqual([expect.stringContaining(limit)]);
  });
});

// Each of these would take minutes if a step were quadratic.
test.each([
  ["secret-like text", 300_000],
  ["addresses with passwords", 300_000],
  ["watermarks", 100_000],
  ["quotes", 500_000],
  ["braces", 2_000_000],
  ["env words", 50_000],
  ["duplicates in trtllm-worker", 4000],
  ["recipe workers", 1e9],
  ["shards", 1e9],
])("a flood of %s ends with a report", (name, count) => {
  const { status, stdout, stderr } = project({ ...FLOODS[name](count), ...OTHER }).run(["--fix"], { env });
  expect([status, stderr]).toEqual([1, ""]);
  expect(stdout).toContain("other/worker.yaml");
});

test("thousands of fixes in one file are all applied", () => {
  const folder = project(FLOODS["duplicates in trtllm-worker"](4000));
  expect(folder.run(["--fix"], { env }).stdout).toContain("Fixed 3999 findings");
  expect(folder.read("decode.yaml").match(/stream_interval/g)).toHaveLength(1);
});
