import { remembered } from "../common/memo.js";
import { sharedKey } from "../yaml/keys.js";

/** A dotted path's last step, and what comes before it. Rules ask for the same few hundred paths in every file. */
export const splitPath = remembered((path: string): { parent: string | undefined; name: string } => {
  const dot = path.lastIndexOf(".");
  return { parent: dot < 0 ? undefined : sharedKey(path.slice(0, dot)), name: sharedKey(path.slice(dot + 1)) };
});
