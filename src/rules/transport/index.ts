import type { RuleFamily } from "../rule.js";
import { backendMismatch } from "./backend-mismatch.js";
import { bounceBuffer } from "./bounce-buffer.js";
import { missingTransceiver } from "./missing-transceiver.js";
import { nixlRequiresRuntime } from "./nixl-requires-runtime.js";
import { pipelinedTransfer } from "./pipelined-transfer.js";
import { runtimeConflict } from "./runtime-conflict.js";
import { runtimeMismatch } from "./runtime-mismatch.js";
import { transferBuffer } from "./transfer-buffer.js";
import { unusedTransceiver } from "./unused-transceiver.js";

export const transportRules: RuleFamily = {
  title: "KV cache transport",
  rules: [
    nixlRequiresRuntime,
    missingTransceiver,
    backendMismatch,
    runtimeMismatch,
    runtimeConflict,
    transferBuffer,
    pipelinedTransfer,
    bounceBuffer,
    unusedTransceiver,
  ],
};
