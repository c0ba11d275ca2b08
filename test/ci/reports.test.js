import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { workerFiles } from "../support/configs.js";
import { applyReplacements, readCommands, readJunit } from "./readers.js";
import { BAD, FAULT, GOOD } from "./support.js";

const report = (folder, format, args = [], options = {}) => folder.run(["--format", format, ...args], options).stdout;
const sarifRun = (...args) => JSON.parse(report(args[0], "sarif", ...args.slice(1))).runs[0];
const uriOf = ({ physicalLocation }) => decodeURIComponent(physicalLocation.artifactLocation.uri);

/** Each format's findings as [file, level]. */
const READERS = {
  sarif: (text) => JSON.parse(text).runs[0].results.map(({ locations, level }) => [uriOf(locations[0]), level]),
  github: (text) => readCommands(text).map(({ file, name }) => [file, name]),
  gitlab: (text) => JSON.parse(text).map(({ location, severity }) => [location.path, severity]),
  junit: (text) => readJunit(text).flatMap(({ file, outcome }) => (outcome === "passed" ? [] : [[file, outcome]])),
};

describe.each([
  ["sarif", "error", "warning", "note"],
  ["github", "error", "warning", "notice"],
  ["gitlab", "major", "minor", "info"],
  ["junit", "failure", "skipped", "system-out"],
])("%s", (format, error, warning, info) => {
  const read = (...args) => READERS[format](report(args[0], format, ...args.slice(1)));

  test("paths start at the repository's root, and info needs --verbose", () => {
    const folder = project({ "sub/a.yaml": BAD });
    folder.commit();
    const at = (level, ...flags) =>
      read(folder, ["--rule", `nixl-requires-runtime=${level}`, ...flags], { cwd: "sub" });
    expect(at("error")).toEqual([["sub/a.yaml", error]]);
    expect(at("warning")).toEqual([["sub/a.yaml", warning]]);
    expect(at("info")).toEqual([]);
    expect(at("info", "--verbose")).toEqual([["sub/a.yaml", info]]);
  });

  test("an empty run gives an empty report", () => {
    expect(read(project())).toEqual([]);
    expect(read(project(), ["--allow-empty"])).toEqual([]);
  });
});

describe("odd text stays text", () => {
  const NAME = "::error::a,b %0A <&> ##[error]#?{0}\n::warning::\u001b[31m.yaml";
  const ODD = String.raw`"x\n::error::y %0A < ]]> ##[error] \e[31m \0 \uffff \ud800 {0} [a](1)"`;
  const files = { [NAME]: `${GOOD}max_batch_size: ${ODD.replace("{0}", "")}\n${ODD}: 1\n` };

  test.each(["pretty", "json", "sarif", "gitlab", "junit"])("%s holds no command and no escape", (format) => {
    // Enough files for the list of further places, whose lines start with a name.
    const copies = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`::error::${n}.yaml`, files[NAME]]));
    const { status, stdout, stderr } = project({ ...files, ...copies }).run(["--format", format]);
    expect([status, readCommands(stdout + stderr)]).toEqual([1, []]);
    expect([..."\u001b\0"].filter((char) => stdout.includes(char))).toEqual([]);
  });

  test("nor does a usage error", () => {
    expect(readCommands(project().run([NAME]).stderr)).toEqual([]);
  });

  test.each([
    ["sarif", NAME],
    ["gitlab", NAME],
    ["github", NAME.replace("\u001b", "\\u001b")],
    ["junit", NAME.replace("\u001b", "\\u001b").replace("\n", "\\n")],
  ])("%s gives the file's name back", (format, name) => {
    expect(READERS[format](report(project(files), format)).map(([file]) => file)).toEqual([name, name]);
  });

  test("messages keep their text", () => {
    const folder = project(files);
    expect(readCommands(report(folder, "github"))[0].data).toContain(String.raw`x\n::error::y %0A < ]]>`);
    expect(readJunit(report(folder, "junit"))[0].text).toContain(String.raw`x\n::error::y %0A < ]]> ##[error]`);
    expect(sarifRun(folder).results[1].message.text).toContain(String.raw`{{0}} [a\](1)`);
  });
});

describe("SARIF", () => {
  test("a result has its rule, its region and its related place", () => {
    const dtype = (name) => ({ kv_cache_config: { dtype: name } });
    const run = sarifRun(project(workerFiles({ prefill: dtype("fp8"), decode: dtype("nvfp4") })));
    const result = run.results.find(({ ruleId }) => ruleId === "kv-cache-mismatch");
    expect(run.columnKind).toBe("utf16CodeUnits");
    expect(run.tool.driver.rules[result.ruleIndex].help.markdown).toContain("# kv-cache-mismatch");
    expect([...result.locations, ...result.relatedLocations].map(uriOf)).toEqual(["decode.yaml", "prefill.yaml"]);
  });

  test.each([
    BAD,
    BAD.replaceAll("\n", "\r\n"),
    BAD.trimEnd(),
    '{ x: "😀", cache_transceiver_config: { backend: NIXL } }',
  ])("the fix of %j is what --fix writes", (text) => {
    const folder = project({ "a.yaml": text });
    const only = ["--only", "nixl-requires-runtime"];
    const [{ replacements }] = sarifRun(folder, only).results[0].fixes[0].artifactChanges;
    folder.run([...only, "--fix", "--unsafe-fixes"]);
    expect(applyReplacements(text, replacements)).toBe(folder.read("a.yaml"));
  });

  test("a fix that would carry a secret is left out", () => {
    const folder = project({ "a.yaml": `${GOOD}env_overrides:\n  HF_TOKEN: old-secret\n` });
    folder.write(".disagg-lint.yaml", "policies:\n  token:\n    require: { env.HF_TOKEN: new-secret }\n");
    expect(folder.json([]).findings[0].fix).toBeDefined();
    expect(sarifRun(folder).tool.driver.rules).toMatchObject([{ id: "policy/token", help: {} }]);
    expect(report(folder, "sarif")).not.toMatch(/(old|new)-secret/);
  });
});

test.each([
  ["sarif", (text) => JSON.parse(text).runs[0].results.map((result) => Object.values(result.partialFingerprints)[0])],
  ["gitlab", (text) => JSON.parse(text).map(({ fingerprint }) => fingerprint)],
  ["junit", (text) => readJunit(text).map(({ file, name }) => file + name)],
])("%s identifies each finding apart, also after lines move", (format, idsOf) => {
  const text = `${BAD}cuda_graph_config:\n  batch_sizes: [x, y]\n`;
  const folder = project({ "a.yaml": text, "b.yaml": text });
  const before = idsOf(report(folder, format));
  expect(new Set(before).size).toBe(6);
  folder.write("a.yaml", `# moved\n\n${text.replace("[x", "[1, x")}`);
  expect(idsOf(report(folder, format))).toEqual(before);
});

test("an annotation has its place, and errors come first", () => {
  const folder = project({ "a.yaml": GOOD + FAULT, "b.yaml": BAD });
  expect(readCommands(report(folder, "github", ["--rule", "invalid-value=warning"]))).toMatchObject([
    { name: "error", title: "disagg-lint (nixl-requires-runtime)", file: "b.yaml", line: "2", endLine: "2" },
    { name: "warning", file: "a.yaml", line: "4" },
  ]);
});

test("JUnit passes a clean file, and fails warnings only above --max-warnings", () => {
  const folder = project({ "a.yaml": BAD, "b.yaml": GOOD });
  const outcomes = (limit) =>
    readJunit(report(folder, "junit", ["--rule", "nixl-requires-runtime=warning", "--max-warnings", limit])).map(
      ({ outcome }) => outcome,
    );
  expect(outcomes("1")).toEqual(["skipped", "passed"]);
  expect(outcomes("0")).toEqual(["failure", "passed"]);
});
