import { spawnSync } from "node:child_process";
import { join, relative, resolve, sep } from "node:path";
import { reasonOf, UsageError } from "./errors.js";
import { textOf } from "./file-system.js";

const MAX_OUTPUT = 256 * 2 ** 20;

/** Undefined if git exits with an error. */
function git(folder: string, ...args: string[]): Buffer | undefined {
  const { status, stdout, error } = spawnSync("git", args, { cwd: folder, maxBuffer: MAX_OUTPUT });
  if (error) throw new UsageError(`cannot run git: ${reasonOf(error)}`);
  return status === 0 ? stdout : undefined;
}

function line(folder: string, ...args: string[]): string | undefined {
  return git(folder, ...args)
    ?.toString()
    .replace(/\n$/, "");
}

const DEEPEN = 'run "git fetch --unshallow", or set fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)';

/** The git repository around a folder. Its methods throw a UsageError that says what to do. */
export class Repository {
  readonly root: string;

  constructor(folder: string) {
    // Relative, so that a folder that is reached through a link keeps its spelling.
    const up = line(folder, "rev-parse", "--show-cdup");
    if (up === undefined) throw new UsageError(`${folder} is not in a git repository that git trusts`);
    this.root = resolve(folder, up);
  }

  commitOf(ref: string): string {
    const commit = line(this.root, "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
    if (commit) return commit;
    const branch = ref.replace(/^origin\//, "");
    const fetch = `check its spelling, or fetch it: git fetch origin ${branch}:refs/remotes/origin/${branch}`;
    throw new UsageError(
      this.isShallow()
        ? `git does not know ${ref} in this shallow clone; ${DEEPEN}`
        : `git does not know ${ref}; ${/^HEAD|[~^]/.test(ref) ? "check that the history reaches that far" : fetch}`,
    );
  }

  /** Where HEAD left `ref`, so that what others merged since does not count as a change. */
  forkPoint(ref: string): string {
    const base = line(this.root, "merge-base", this.commitOf(ref), "HEAD");
    if (base) return base;
    throw new UsageError(
      this.isShallow()
        ? `this shallow clone does not reach back to where HEAD left ${ref}; ${DEEPEN}`
        : `HEAD and ${ref} have no history in common; name the branch that this one will be merged into`,
    );
  }

  /** Absolute paths of the files that differ from a commit in the working tree: edited, added, deleted or untracked. */
  changedSince(commit: string): string[] {
    const lists = [
      git(this.root, "diff", "--name-only", "--no-renames", "--no-relative", "-z", commit, "--"),
      git(this.root, "ls-files", "--others", "--exclude-standard", "-z"),
    ];
    if (lists.includes(undefined)) throw new UsageError(`git could not list the changes since ${commit}`);
    const names = lists.flatMap((list) => String(list).split("\0")).filter((name) => name !== "");
    return [...new Set(names)].map((name) => join(this.root, name)).sort();
  }

  /** Absolute paths of the files in a commit. */
  filesAt(commit: string): Set<string> {
    const list = git(this.root, "ls-tree", "-r", "--name-only", "-z", commit);
    if (!list) throw new UsageError(`git could not list the files of ${commit}`);
    const names = String(list).split("\0");
    return new Set(names.filter((name) => name !== "").map((name) => join(this.root, name)));
  }

  /** A file's text at a commit; undefined if it was not there, or was not text. */
  textAt(commit: string, path: string): string | undefined {
    const bytes = git(this.root, "cat-file", "blob", `${commit}:${relative(this.root, path).replaceAll(sep, "/")}`);
    const text = bytes && textOf(bytes);
    return typeof text === "string" ? text : undefined;
  }

  private isShallow(): boolean {
    return line(this.root, "rev-parse", "--is-shallow-repository") === "true";
  }
}
