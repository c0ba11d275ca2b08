import { rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import * as suite from "../suite/support.js";
import { project } from "../support/cli.js";
import { workerFiles } from "../support/configs.js";
import { BAD, FAULT, found, GOOD } from "./support.js";

const SINCE = ["--changed-since", "main"];

function committed(files) {
  const folder = project(files);
  folder.commit();
  folder.git("switch", "-c", "topic");
  return folder;
}

test("committed, edited and untracked files count, from any directory", () => {
  const folder = committed({ "old.yaml": BAD, "a.yaml": GOOD, "sub/b.yaml": GOOD });
  folder.write("a.yaml", BAD);
  folder.commit();
  folder.write("sub/b.yaml", BAD);
  folder.write("sub/né w.yaml", BAD);
  expect(folder.json(SINCE).files.map(({ path }) => path)).toEqual(["a.yaml", "sub/b.yaml", "sub/né w.yaml"]);
  expect(found(folder, SINCE)).toHaveLength(3);
  expect(found(folder, SINCE, { cwd: "sub" })).toHaveLength(2);
  expect(found(project(), [folder.root, ...SINCE])).toHaveLength(3);
});

test("no changed config is exit 0, whatever was merged since", () => {
  const folder = committed({ "old.yaml": BAD });
  folder.git("switch", "main");
  folder.write("old.yaml", BAD + FAULT);
  folder.commit();
  folder.git("switch", "topic");
  folder.write("compose.yaml", "services: {}\n");
  expect(folder.run(SINCE)).toMatchObject({ status: 0, stdout: expect.stringContaining("No config changed") });
});

test("a mismatch shows when the other worker changed, but not that worker's own old fault", () => {
  const pair = (dtype) =>
    workerFiles({
      prefill: { kv_cache_config: { dtype } },
      decode: { kv_cache_config: { dtype: "fp8" }, max_batch_size: "many" },
    });
  const folder = committed(pair("fp8"));
  folder.write("prefill.yaml", pair("nvfp4")["prefill.yaml"]);
  expect(found(folder, SINCE)).toEqual(["decode.yaml kv-cache-mismatch"]);
});

test("a changed or deleted expert table shows in its config", () => {
  const table = `${suite.CONFIGS}/disaggregated/eplb/table.yaml`;
  const decode = { moe_expert_parallel_size: 8, moe_config: { load_balancer: table } };
  const folder = committed(suite.suite({ [suite.CONFIG]: suite.config({ decode }), [table]: "num_slots: 256\n" }));
  const before = found(folder);
  folder.write(table, "num_slots: 257\n");
  const added = found(folder).filter((finding) => !before.includes(finding));
  expect(added).toHaveLength(1);
  expect(found(folder, SINCE)).toEqual(added);
  rmSync(folder.path(table));
  expect(found(folder, SINCE)).toEqual([`${suite.CONFIG} missing-file`]);
});

test("a list that names a renamed config shows, but not its old dead entry", () => {
  // Its nearest name is an unchanged config's, so its finding points into no changed file.
  const dead = `${suite.E2E.slice(0, -1)}2]`;
  const folder = committed(suite.suite({ [suite.SMALL_LIST]: suite.smallList([suite.SERVER, dead]) }));
  folder.git("mv", suite.AGGREGATED, suite.AGGREGATED.replace("demo_blackwell", "other"));
  const unknown = (args) => folder.json(args).findings.filter(({ rule }) => rule === "unknown-test");
  expect(unknown([])).toHaveLength(2);
  expect(unknown(SINCE)).toMatchObject([{ file: suite.SMALL_LIST, message: expect.stringContaining("demo_black") }]);
  rmSync(folder.path(`${suite.CONFIGS}/aggregated/other.yaml`));
  expect(unknown(SINCE)).toMatchObject([{ message: expect.stringContaining("demo_black"), related: [] }]);
});

test("a link counts as changed with its target", () => {
  const folder = project({ "data/worker.txt": GOOD });
  symlinkSync("data/worker.txt", folder.path("a.yaml"));
  folder.commit();
  folder.write("data/worker.txt", BAD);
  expect(found(folder, SINCE)).toEqual(["a.yaml nixl-requires-runtime"]);
});

test.each([
  ["edited settings", (folder) => folder.write("sub/.disagg-lint.yaml", "version: 1\n")],
  ["deleted settings", (folder) => rmSync(folder.path("sub/.disagg-lint.yaml"))],
  ["an edited baseline", (folder) => folder.write("sub/known.json", '{"version":1,"findings":[]}\n')],
])("%s bring in everything under them", (_, change) => {
  const folder = committed({
    "a.yaml": BAD,
    "sub/b.yaml": BAD,
    "sub/.disagg-lint.yaml": "baseline: known.json\n",
    "sub/known.json": '{ "version": 1, "findings": [] }',
  });
  change(folder);
  expect(found(folder, SINCE)).toEqual(["sub/b.yaml nixl-requires-runtime"]);
});

test("--fix leaves unchanged files alone", () => {
  const folder = committed({ "old.yaml": BAD });
  folder.write("new.yaml", BAD);
  expect(folder.run([...SINCE, "--fix", "--unsafe-fixes"]).status).toBe(0);
  expect([folder.read("old.yaml"), folder.read("new.yaml")]).toEqual([BAD, GOOD]);
});

test("an unknown ref, a shallow clone and a plain folder each say what to do", () => {
  const folder = committed({ "a.yaml": GOOD });
  folder.commit();
  const outside = project({ "a.yaml": GOOD });
  outside.git("clone", "--depth", "1", `file://${folder.root}`, "shallow");
  const failure = (text) => ({ status: 2, stderr: expect.stringContaining(text) });
  expect(folder.run(["--changed-since", "origin/nope"])).toMatchObject(failure("git fetch origin nope"));
  expect(outside.run(["--changed-since", "origin/main"], { cwd: "shallow" })).toMatchObject(failure("fetch-depth: 0"));
  expect(outside.run(SINCE)).toMatchObject(failure("not in a git repository"));
  expect(folder.run([".", outside.root, ...SINCE])).toMatchObject(failure("one repository"));
});
