import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lintPaths } from "../src/index.js";
import { REPOSITORY } from "./support/cli.js";

// Each folder of test/cases reproduces a fault that somebody really made. A new case needs no code.
const CASES = join(REPOSITORY, "test", "cases");

describe.each(readdirSync(CASES))("%s", (name) => {
  const { dialect, mentions } = JSON.parse(readFileSync(join(CASES, name, "case.json"), "utf8"));
  const lint = (side) => {
    const { files, findings } = lintPaths(["."], { cwd: join(CASES, name, side) });
    expect(files.map((file) => file.dialect)).toContain(dialect);
    return findings.filter(({ severity }) => severity !== "info").map(({ message }) => message);
  };

  test("bad/ gets a finding that names the fault", () => {
    expect(lint("bad")).toContainEqual(expect.stringMatching(new RegExp(mentions, "i")));
  });

  test("good/ gets no warning or error", () => {
    expect(lint("good")).toEqual([]);
  });
});
