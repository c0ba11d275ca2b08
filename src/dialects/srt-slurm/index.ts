import type { Deployment, YamlFile } from "../../model/deployment.js";
import { MAX_SLOTS } from "../../model/placement.js";
import type { Dialect, Surroundings } from "../dialect.js";
import { refusedFor } from "../limits.js";
import { jobsOf } from "./expand.js";
import { liftJob } from "./job.js";
import { isRecipe, resemblesRecipe } from "./recognise.js";

/** The slots of all the jobs of one recipe. */
const MAX_RECIPE_SLOTS = 20 * MAX_SLOTS;

function lift({ parsed }: YamlFile, surroundings: Surroundings): Deployment[] {
  const [root] = parsed.documents;
  if (!root) return [];
  const jobs = jobsOf(root);
  if (!Array.isArray(jobs)) return refusedFor(root, jobs);
  const maxSlots = Math.min(MAX_SLOTS, MAX_RECIPE_SLOTS / jobs.length);
  return jobs.map((job) => liftJob(job, maxSlots, surroundings));
}

export const srtSlurm: Dialect = {
  id: "srt-slurm",
  isYaml: true,
  recognises: ({ parsed }) => isRecipe(parsed.documents[0]),
  resembles: resemblesRecipe,
  lift,
};
