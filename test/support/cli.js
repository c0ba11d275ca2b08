import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(REPOSITORY, "dist", "cli.js");

/** A folder on disk with these files (texts or bytes by path), removed after the test. */
export function project(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "disagg-lint-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const folder = {
    root,
    path: (path) => join(root, path),
    read: (path) => readFileSync(join(root, path), "utf8"),
    write(path, content) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    },
    /** Runs the built command. Options: input, env, cwd (relative to the root). */
    run(args, { input, env, cwd = "." } = {}) {
      const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
        cwd: join(root, cwd),
        input,
        encoding: "utf8",
        maxBuffer: 2 ** 28,
        env: { ...process.env, NO_COLOR: "", FORCE_COLOR: "", ...env },
      });
      return { status, stdout, stderr };
    },
    json: (args, options) => JSON.parse(folder.run([...args, "--format", "json"], options).stdout),
    git(...args) {
      const identity = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "init.defaultBranch=main",
      ];
      return execFileSync("git", [...identity, ...args], { cwd: root, encoding: "utf8", stdio: "pipe" });
    },
    commit() {
      folder.git("init");
      folder.git("add", "-A");
      folder.git("commit", "--allow-empty", "-m", "Test");
    },
  };
  for (const [path, content] of Object.entries(files)) folder.write(path, content);
  return folder;
}
