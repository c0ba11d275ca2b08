import { describe, expect, test } from "vitest";
import { lintFiles } from "../support/lint.js";
import { JSON_LAYOUTS, LAYOUTS } from "./forms.js";
import { CONFIGS, SAMPLES, YAML_SAMPLES } from "./samples.js";

const conflict = (text) => `<<<<<<< HEAD\n${text}=======\n${text}>>>>>>> topic\n`;
const oddSpace = (text) => text.replace(/([:,]) ?/, "$1\xa0");

/** What the user is told about the file. Bad settings and baselines stop the run. */
function messagesOf({ files, path }, change) {
  try {
    const { findings } = lintFiles({ ...files, [path]: change(files[path]) }, { raw: true });
    return findings.filter(({ file }) => file === path).map(({ message }) => message);
  } catch (error) {
    if (!error.lines) throw error;
    return error.lines;
  }
}

const naming = (cause) => [expect.stringContaining(cause)];

describe.each(Object.entries(YAML_SAMPLES))("%s gets one message for", (_, sample) => {
  test.each([
    ["one tab", "tab", (text) => text.replace(/^ {2}/m, "\t")],
    ["tabs throughout", "tab", (text) => text.replace(/^( {2})+/gm, (indent) => "\t".repeat(indent.length / 2))],
    ["a non-breaking space after a key", "non-breaking space", (text) => text.replace(": ", ":\xa0")],
    ["non-breaking spaces throughout", "non-breaking space", (text) => text.replaceAll(" ", "\xa0")],
    ["a conflict in one line", "merge conflict", (text) => text.replace(/^ +\w.*\n/m, conflict)],
  ])("%s", (_, cause, change) => {
    expect(messagesOf(sample, change)).toEqual(naming(cause));
  });

  test.each(Object.entries({ "block style": (text) => text, ...LAYOUTS, ...JSON_LAYOUTS }))(
    "a conflict in %s",
    (_, form) => {
      expect(messagesOf(sample, (text) => conflict(form(text)))).toEqual(naming("merge conflict"));
    },
  );

  test.each(Object.entries(JSON_LAYOUTS))("a non-breaking space in %s", (_, form) => {
    expect(messagesOf(sample, (text) => oddSpace(form(text)))).toEqual(naming("non-breaking space"));
  });
});

test.each(Object.entries(CONFIGS))("%s as JSON that is cut short is still recognised", (dialect, { files, path }) => {
  const text = JSON_LAYOUTS["JSON on one line"](files[path]).slice(0, -2);
  expect(lintFiles({ [path]: text }, { raw: true })).toMatchObject({
    files: [{ dialect }],
    findings: [{ rule: "yaml-syntax" }],
  });
});

describe.each(["Groovy stages", "JSON stages"])("%s", (name) => {
  test("get one message for a conflict or a non-breaking space", () => {
    expect(messagesOf(SAMPLES[name], conflict)).toEqual(naming("merge conflict"));
    expect(messagesOf(SAMPLES[name], oddSpace)).toEqual(naming("non-breaking space"));
  });

  test("may be indented with tabs", () => {
    expect(messagesOf(SAMPLES[name], (text) => text.replace(/^ +/gm, "\t"))).toEqual(naming("has 3 shards"));
  });
});

test("JSON stages with a comment are not JSON", () => {
  expect(messagesOf(SAMPLES["JSON stages"], (text) => `// stages\n${text}`)).toEqual(naming("not valid JSON"));
});

test.each([
  ["merge conflict", (line) => `<<<<<<< HEAD\n${line}=======\n>>>>>>> topic\n`],
  ["a tab", (line) => line.replace(" ", "\t")],
  ["non-breaking space", (line) => line.replace(" ", "\xa0")],
])("a waiver gets one message for a %s", (cause, change) => {
  expect(messagesOf(SAMPLES.waives, (text) => change(text.match(/.*\n/)[0]))).toEqual(naming(cause));
});
