import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { decode, encode } from "../yaml/encoding.js";
import { reasonOf } from "./errors.js";
import type { Change } from "./fix/trial.js";
import type { Failure } from "./lint.js";

/** A complete new file beside its target, which one rename puts in place. */
interface Staged {
  readonly temporary: string;
  readonly target: string;
}

let stagedCount = 0;

function stage(target: string, content: Uint8Array | string, like: Stats | undefined): Staged {
  const temporary = join(dirname(target), `.disagg-lint-${process.pid}-${stagedCount++}.tmp`);
  const descriptor = openSync(temporary, "wx", like ? 0o600 : 0o666);
  try {
    writeFileSync(descriptor, content);
    if (like) {
      keepOwner(descriptor, like);
      fchmodSync(descriptor, like.mode & 0o7777);
    }
    fsyncSync(descriptor);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
  return { temporary, target };
}

function keepOwner(descriptor: number, { uid, gid }: Stats): void {
  try {
    fchownSync(descriptor, uid, gid);
  } catch {
    // Only root may give a file away. An editor's save would change the owner too.
  }
}

function stageChange({ path, before, after }: Change): Staged {
  // Replace what a link points to, not the link.
  const target = realpathSync(path);
  const stats = statSync(target);
  // A rename would get past the mode, and root passes the access check.
  if ((stats.mode & 0o222) === 0) throw new Error("it is read-only");
  accessSync(target, constants.W_OK);
  const current = decode(readFileSync(target));
  // Through a link, the same file may have been fixed under another name.
  if (!("text" in current) || (current.text !== before && current.text !== after))
    throw new Error("it changed since it was read");
  return stage(target, encode(after, current.encoding), stats);
}

/** Writes all the changes or, if one cannot be staged, none. Each file keeps its mode and encoding. */
export function writeChanges(changes: readonly Change[]): Failure | undefined {
  const staged: Staged[] = [];
  let path = "";
  try {
    for (const change of changes) {
      path = change.path;
      staged.push(stageChange(change));
    }
    for (const { temporary, target } of staged) {
      path = target;
      renameSync(temporary, target);
    }
    return undefined;
  } catch (error) {
    for (const { temporary } of staged) rmSync(temporary, { force: true });
    return { path, message: `was not fixed, and is unchanged: ${reasonOf(error)}` };
  }
}

/** Creates or replaces a file, and its folder, so that no reader sees half of it. A device is just written. */
export function writeAtomically(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) {
    writeFileSync(path, text);
    return;
  }
  const { temporary, target } = stage(stats ? realpathSync(path) : path, text, stats);
  renameSync(temporary, target);
}
