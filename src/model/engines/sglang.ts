import { derived, implied } from "../setting.js";
import type { EngineProfile } from "./profile.js";

export const sglang: EngineProfile = {
  keys: {
    kvDtype: "kv-cache-dtype",
    blockSize: "page-size",
    maxLength: "context-length",
    maxBatch: "max-running-requests",
  },

  parallelism({ options }) {
    const tensor = options.number("tensor-parallel-size");
    const pipeline = options.number("pipeline-parallel-size");
    const data = options.number("data-parallel-size");
    const attentionDp = options.flag("enable-dp-attention")?.value;
    if (!tensor || !pipeline || !data || attentionDp === undefined) return undefined;
    // DP attention splits the tensor ranks instead of adding replicas.
    const factors = attentionDp ? [tensor, pipeline] : [tensor, pipeline, data];
    const attentionTensor = attentionDp ? tensor.value / data.value : tensor.value;
    return {
      tensor,
      pipeline,
      factors,
      world: factors.reduce((product, factor) => product * factor.value, 1),
      attentionTensor: Number.isInteger(attentionTensor) ? attentionTensor : undefined,
      batchGroups: data.value,
      expert: options.number("expert-parallel-size")?.value,
      attentionDp: attentionDp && data.value > 1,
    };
  },

  capacity({ options }) {
    const running = options.number("max-running-requests");
    const replicas = options.flag("enable-dp-attention")?.value ? 1 : options.number("data-parallel-size")?.value;
    return running && replicas ? derived(running, running.value * replicas) : undefined;
  },

  draftTokens({ options, at }) {
    if (!options.mayBeSet("speculative-algorithm")) return implied("speculative-algorithm", 0, at);
    return options.number("speculative-num-steps");
  },

  transport({ options, role }) {
    return role === "aggregated" ? null : options.text("disaggregation-transfer-backend")?.value;
  },
};
