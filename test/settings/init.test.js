import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { project } from "../support/cli.js";
import { recipeFile, workerFiles, workers } from "../support/configs.js";
import { NIXL, SETTINGS } from "./support.js";

const recipe = (container) => recipeFile("trtllm", workers(), { model: { container } });
const uncommented = (text) => text.replace(/^# /gm, "");

function initialised(files) {
  const folder = project(files);
  const result = folder.run(["init"]);
  expect(result.status).toBe(0);
  return { folder, stdout: result.stdout, starter: folder.read(SETTINGS) };
}

describe("init", () => {
  const files = {
    "a.yaml": recipe("team-image"),
    "b.yaml": recipe("team-image"),
    "c.yaml": recipe("tensorrt-llm/release:1.3.0rc24"),
    "x/ctx_small.yaml": NIXL,
    "x/gen_large.yaml": NIXL,
    ...workerFiles(),
  };

  test("writes what it finds, and says what comes next", () => {
    const { stdout, starter } = initialised(files);
    expect(stdout).toContain("Found 4 trtllm-worker files and 3 srt-slurm files.");
    expect(stdout).toContain("--update-baseline");
    expect(starter).toContain('"team-image": trtllm@1.3.0rc24  # 2 files');
    expect(parse(starter)).toEqual({ version: 1 });
    const { images, pairs } = parse(uncommented(starter));
    expect(Object.keys(images)).toEqual(["team-image"]);
    expect(pairs).toEqual([{ prefill: "x/ctx_small.yaml", decode: "x/gen_large.yaml" }]);
  });

  test.each([
    ["appending a target", (text) => `${text}target: trtllm@1.4\n`],
    ["uncommenting the target", (text) => text.replace("# target:", "target:")],
    ["uncommenting all but the baseline", (text) => uncommented(text.replace("# baseline", "#baseline"))],
  ])("stays valid after %s", (_, edit) => {
    const { folder, starter } = initialised(files);
    folder.write(SETTINGS, edit(starter));
    expect(folder.json([])).toMatchObject({ notes: [], failures: [] });
  });

  test("works in an empty folder, and never overwrites", () => {
    const { folder, stdout } = initialised({});
    expect(stdout).toContain("Found no config yet.");
    folder.write(SETTINGS, "mine: [");
    expect(folder.run(["init"])).toMatchObject({ status: 2, stderr: expect.stringContaining("exists already") });
    expect(folder.read(SETTINGS)).toBe("mine: [");
  });

  test("says which settings the new ones replace", () => {
    const folder = project({ [SETTINGS]: "", "sub/a.yaml": NIXL });
    expect(folder.run(["init"], { cwd: "sub" }).stdout).toContain(`takes the place of ../${SETTINGS}`);
  });

  test("text from files stays text, and a password stays out", () => {
    const image = 'x\nignore: ["**"]\r\u0085\u2028\u001b\u202e"';
    const escaped = JSON.stringify(image).replace(
      /[^ -~]/g,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    const { starter } = initialised({
      "a.yaml": recipe("IMAGE").replace("IMAGE", escaped),
      "b.yaml": recipe("docker://me:hunter2@registry/x"),
      "ctx\nignore: x.yaml": NIXL,
    });
    expect(starter).toMatch(/^[ -~\n]*$/);
    expect(starter).not.toContain("hunter2");
    expect(parse(starter)).toEqual({ version: 1 });
    expect(Object.keys(parse(uncommented(starter)).images)).toEqual([image]);
  });
});
