import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { REPOSITORY } from "../support/cli.js";

/** The program that the environment variable names, else the one on the PATH. */
export function program(name, variable) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const found = process.env[variable] || onPath.find((path) => existsSync(path));
  if (!found) throw new Error(`${name} is not on the PATH; set ${variable}, or run .ci/editors, which installs it`);
  return found;
}

/** An environment in which an editor reads and writes its own state under `home` only. */
export function environmentAt(home) {
  const folders = ["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, join(home, kind)]);
  return { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: home, ...Object.fromEntries(folders) };
}

/** The first code block of that language in the manual, so that the tests run what users copy. */
export function documented(language) {
  const page = readFileSync(join(REPOSITORY, "docs", "editors.md"), "utf8");
  return page.split(`\`\`\`${language}\n`)[1].split("```")[0];
}
