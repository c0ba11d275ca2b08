import { dirname, relative, sep } from "node:path";
import type Picomatch from "picomatch";
import { show } from "../../rules/wording.js";
import type { ScalarNode } from "../../yaml/tree.js";
import { reasonOf } from "../errors.js";
import { isInside } from "../file-system.js";
import type { Problems } from "./error.js";

export type Matcher = (text: string) => boolean;

/** Each run of stars multiplies the ways in which a long name can fail to match. */
const MAX_STARS_IN_A_NAME = 6;

export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

/** Matches a whole text. `acrossSlashes` suits image names, which have no folders. */
export function matcherOf(pattern: string, at: ScalarNode, problems: Problems, acrossSlashes = false): Matcher {
  const isSame: Matcher = (text) => text === pattern;
  if (!isGlob(pattern)) return isSame;
  // Most settings have no glob, and need not wait for the package to load.
  const picomatch: typeof Picomatch = require("picomatch");
  try {
    const names = acrossSlashes ? [pattern] : pattern.split("/");
    if (names.some((name) => name.split(/\*+/).length > MAX_STARS_IN_A_NAME + 1)) throw new Error("too many stars");
    // The package would pass these on to its regular expression.
    const literal = pattern.replace(/[()|]/g, "\\$&");
    const options = { dot: true, nonegate: true, noextglob: true, posix: true, strictBrackets: true, debug: true };
    const expression = picomatch.makeRe(literal, { ...options, bash: acrossSlashes, windows: false });
    return (text) => isSame(text) || expression.test(text);
  } catch (error) {
    problems.add(at, `${show(at.text)} is no valid pattern: ${reasonOf(error).split(" - ")[0]}`);
    return isSame;
  }
}

/** One pattern, as a test of absolute paths. */
function pathMatcherOf(written: string, folder: string, at: ScalarNode, problems: Problems): Matcher {
  const trimmed = written.replace(/\/$/, "");
  const isName = !trimmed.includes("/") && trimmed !== "." && trimmed !== "..";
  const steps = trimmed.split("/").filter((step) => step !== "" && step !== ".");
  let base = folder;
  for (; steps[0] === ".."; steps.shift()) base = dirname(base);
  if (steps.length === 0) return (path) => isInside(base, path);
  const matches = matcherOf(steps.join("/"), at, problems);
  const isAnchored = !isName && !written.startsWith("**/");
  return (path) => {
    const isBelow = isInside(base, path);
    // With --config, files may lie anywhere.
    if (!isBelow && isAnchored) return false;
    const names = relative(base, path)
      .split(sep)
      .filter((name) => name !== "..");
    return names.some((name, index) => matches(isName ? name : names.slice(0, index + 1).join("/")));
  };
}

/**
 * Patterns as in .gitignore: a name without a slash matches at any depth, a folder covers all that it holds,
 * `!` takes files back, and the last match decides.
 */
export function filesMatcherOf(patterns: readonly ScalarNode[], folder: string, problems: Problems): Matcher {
  const tests = patterns.map((node) => {
    const isNegated = node.text.startsWith("!");
    return { isNegated, matches: pathMatcherOf(node.text.slice(isNegated ? 1 : 0), folder, node, problems) };
  });
  // A list that starts with an exception means "all but".
  const byDefault = tests[0]?.isNegated === true;
  return (path) => {
    const last = tests.findLast(({ matches }) => matches(path));
    return last ? !last.isNegated : byDefault;
  };
}
