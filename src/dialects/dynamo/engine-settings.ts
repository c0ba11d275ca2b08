import type { Flag } from "../../model/flags.js";
import type { CommandFault, EngineFile, EngineOverride, OverriddenFlag } from "../../model/kubernetes.js";
import type { Entry, Node, Parsed } from "../../yaml/tree.js";

/** What a worker's command line, variables and files add up to. */
export interface EngineSettings {
  readonly root: Node | undefined;
  readonly faults: readonly CommandFault[];
  maybeSupplied(path: string): boolean;
  /** One of Dynamo's own flags, or the variable that stands in for it. Undefined if it is surely absent. */
  dynamoFlag(name: string): Entry | "unknown" | undefined;
  readonly flags?: readonly Flag[];
  readonly engineFile?: EngineFile | undefined;
  readonly included?: Parsed | undefined;
  readonly overriddenFlags?: readonly OverriddenFlag[];
  readonly override?: EngineOverride | undefined;
  /** Whether even the values that are written may be replaced by something unknown. */
  readonly mayBeReplaced?: boolean;
}

export const UNKNOWN_SETTINGS: EngineSettings = {
  root: undefined,
  faults: [],
  maybeSupplied: () => true,
  dynamoFlag: () => "unknown",
};
