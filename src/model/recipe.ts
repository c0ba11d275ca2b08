import type { Known } from "./setting.js";

/** What srt-slurm adds to a job. Its other keys are in the deployment's `launch`. */
export interface Recipe {
  readonly frontend: Known<string> | undefined;
}
