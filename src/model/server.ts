import type { Known } from "./setting.js";

/** The router that `trtllm-serve disaggregated` puts before the workers. */
export interface DisaggServer {
  readonly scheduleStyle: Known<string> | undefined;
}
