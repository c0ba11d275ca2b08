import { spanOf } from "../model/place.js";
import type { Report } from "../rules/rule.js";

const MAX_FINDINGS = 5000;
/** Counting a finding once for each job or pair that it holds for. */
const MAX_REPORTS = 100_000;

/** Stops collecting a file's findings when they would only fill the memory and the log. */
export class FindingLimit {
  private readonly byPath = new Map<string, { readonly places: Set<string>; reports: number; isFull: boolean }>();

  /** `refuse` is called once for each file that passes the limit. */
  constructor(private readonly refuse: (report: Report) => void) {}

  admits(rule: string, report: Report): boolean {
    const { source, start } = spanOf(report.at);
    const seen = this.byPath.get(source.path) ?? { places: new Set(), reports: 0, isFull: false };
    this.byPath.set(source.path, seen);
    if (seen.isFull) return false;
    const hasRoom = seen.places.add(`${start} ${rule}`).size <= MAX_FINDINGS;
    if (hasRoom && ++seen.reports <= MAX_REPORTS) return true;
    seen.isFull = true;
    this.refuse({
      at: { source, start: 0, end: 0, path: "" },
      message: `the file has more than ${hasRoom ? `${MAX_REPORTS} findings in all its jobs` : `${MAX_FINDINGS} findings`}`,
      help: "The rest are not listed, and none is fixed. Switch off the rule that repeats, or split the file.",
    });
    return false;
  }
}
