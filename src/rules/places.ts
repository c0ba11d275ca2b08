import { type Place, pathOfPlace } from "../model/place.js";
import type { Known, Setting } from "../model/setting.js";
import type { Report } from "./rule.js";

const OF_ONE_JOB = /^((zip_)?override_|(base\.)?sweep\.)/;

/**
 * Where to report a fault that several settings make together: at the first that an override or a sweep gives the
 * job, else at the first that is written. The others are shown with it.
 */
export function placesOf(
  settings: readonly (Setting | Known<unknown> | undefined)[],
  fallback: Place,
): Pick<Report, "at" | "related"> {
  const written = settings.flatMap((setting) => (setting?.origin === "written" ? [setting] : []));
  const cause = written.find(({ at }) => OF_ONE_JOB.test(pathOfPlace(at))) ?? written[0];
  const others = new Map(written.filter(({ at }) => at !== cause?.at).map(({ at, name }) => [at, name]));
  return { at: cause?.at ?? fallback, related: [...others].map(([at, name]) => ({ at, message: name })) };
}
