import { peersOf } from "../model/deployment.js";
import type { Setting } from "../model/setting.js";
import type { Worker } from "../model/worker.js";
import type { Site } from "./site.js";

/** What each worker across the KV cache transfer has for the key under the cursor. */
export function peerSettings({ worker, deployment, path }: Site): { peer: Worker; setting: Setting }[] {
  if (!worker || !deployment) return [];
  return peersOf(worker, deployment).map((peer) => ({ peer, setting: peer.options.get(path.join(".")) }));
}
