import { child, mapAt } from "../../yaml/tree.js";
import type { Dialect } from "../dialect.js";
import { liftJob } from "./job.js";

export const srtSlurm: Dialect = {
  id: "srt-slurm",
  isYaml: true,
  recognises({ parsed }) {
    const [root] = parsed.documents;
    const recipe = mapAt(root, "base") ?? root;
    return Boolean(child(recipe, "model", "container") && child(recipe, "resources"));
  },
  resembles: (topKeys, { text }) =>
    (topKeys.has("base") || (topKeys.has("model") && topKeys.has("resources"))) && text.includes("gpu_type"),
  lift({ parsed }, surroundings) {
    const [root] = parsed.documents;
    return root && !child(root, "base") ? [liftJob(root, surroundings)] : [];
  },
};
