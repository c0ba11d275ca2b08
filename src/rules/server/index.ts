import type { RuleFamily } from "../rule.js";
import { conditionalDisagg } from "./conditional-disagg.js";
import { inheritanceConflict } from "./inheritance-conflict.js";
import { routerBlockSize } from "./router-block-size.js";
import { serverOptions } from "./server-options.js";
import { serverUrls } from "./server-urls.js";
import { sharedRouter } from "./shared-router.js";

export const serverRules: RuleFamily = {
  title: "The trtllm-serve disaggregated file",
  rules: [inheritanceConflict, serverUrls, routerBlockSize, sharedRouter, conditionalDisagg, serverOptions],
};
