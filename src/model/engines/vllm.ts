import { derived, implied } from "../setting.js";
import type { EngineProfile } from "./profile.js";

export const vllm: EngineProfile = {
  keys: { kvDtype: "kv-cache-dtype", blockSize: "block-size", maxLength: "max-model-len", maxBatch: "max-num-seqs" },

  parallelism({ options }) {
    const tensor = options.number("tensor-parallel-size");
    const pipeline = options.number("pipeline-parallel-size");
    const data = options.number("data-parallel-size");
    if (!tensor || !pipeline || !data) return undefined;
    const spreadsExperts = options.flag("enable-expert-parallel")?.value;
    return {
      tensor,
      pipeline,
      factors: [tensor, pipeline, data],
      world: tensor.value * pipeline.value * data.value,
      attentionTensor: tensor.value,
      batchGroups: data.value,
      expert: spreadsExperts === undefined ? undefined : spreadsExperts ? tensor.value * data.value : 1,
      attentionDp: data.value > 1,
    };
  },

  capacity({ options }) {
    const sequences = options.number("max-num-seqs");
    const data = options.number("data-parallel-size");
    return sequences && data ? derived(sequences, sequences.value * data.value) : undefined;
  },

  draftTokens({ options, at }) {
    return options.mayBeSet("speculative-config") ? undefined : implied("speculative-config", 0, at);
  },

  transport({ role }) {
    return role === "aggregated" ? null : undefined;
  },
};
