import type { Entry } from "../yaml/tree.js";
import type { Options } from "./options.js";
import type { Place } from "./place.js";
import type { Known } from "./setting.js";
import type { Worker } from "./worker.js";

/** How the server reaches the workers of one role. */
export interface Section {
  readonly role: "prefill" | "decode";
  /** What the file calls it. */
  readonly name: string;
  readonly at: Place;
  readonly worker: Worker | undefined;
  readonly instances: Known<number> | undefined;
  /** Valid and not empty, else undefined. */
  readonly urls: Entry | undefined;
  readonly router: Options;
  /** Keys that the top level and the section both set. */
  readonly repeated: readonly { readonly inherited: Entry; readonly own: Entry }[];
}

/** The router that `trtllm-serve disaggregated` puts before the workers. */
export interface DisaggServer {
  /**
   * `file`: read as it stands. `harness`: it has no addresses, so only upstream's test harness can run it, which
   * splits it up first. `generated`: a launcher writes it from its own keys.
   */
  readonly form: "file" | "harness" | "generated";
  /** Its top-level keys. */
  readonly options: Options;
  readonly scheduleStyle: Known<string> | undefined;
  readonly sections: readonly Section[];
}
