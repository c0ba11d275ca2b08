import { derived, implied, type Known } from "../setting.js";
import type { Worker } from "../worker.js";
import type { EngineProfile, Parallelism } from "./profile.js";
import { describeTransceiver } from "./transceiver.js";

/** Up to 1.3.0rc7, MTP's length is `num_nextn_predict_layers` alone. By this release `max_draft_len` decides. */
export const MTP_READS_MAX_DRAFT_LEN = "1.3.0rc18";
export const MTP_IGNORES_MAX_DRAFT_LEN_BEFORE = "1.3.0rc7";

function parallelism({ options }: Worker): Parallelism | undefined {
  const tensor = options.number("tensor_parallel_size");
  const pipeline = options.number("pipeline_parallel_size");
  const context = options.number("context_parallel_size");
  if (!tensor || !pipeline || !context) return undefined;
  const attentionDp = options.flag("enable_attention_dp")?.value;
  const expert = options.get("moe_expert_parallel_size").value;
  const moeTensor = options.number("moe_tensor_parallel_size")?.value ?? -1;
  const derivedExpert = moeTensor > 0 ? Math.floor((tensor.value * context.value) / moeTensor) : 1;
  return {
    tensor,
    pipeline,
    factors: [tensor, pipeline, context],
    world: tensor.value * pipeline.value * context.value,
    attentionTensor: attentionDp === undefined ? undefined : attentionDp ? 1 : tensor.value,
    batchGroups: attentionDp === undefined ? undefined : attentionDp ? tensor.value : 1,
    expert: expert === undefined ? undefined : typeof expert === "number" && expert > 0 ? expert : derivedExpert,
    attentionDp,
  };
}

function capacity(worker: Worker): Known<number> | undefined {
  const batch = worker.options.number("max_batch_size");
  const sizes = parallelism(worker);
  // How many batches a pipeline keeps in flight is unconfirmed.
  if (!batch || !sizes?.batchGroups || sizes.pipeline.value > 1) return undefined;
  return derived(batch, batch.value * sizes.batchGroups);
}

function draftTokens(worker: Worker): Known<number> | undefined {
  const { options, release } = worker;
  const block = options.get("speculative_config");
  if (block.value === null) return implied("speculative_config", 0, block.at);
  const method = options.text("speculative_config.decoding_type");
  const length = options.number("speculative_config.max_draft_len");
  if (method?.value !== "MTP") return method && length;
  const layers = options.number("speculative_config.num_nextn_predict_layers");
  if (release.before(MTP_IGNORES_MAX_DRAFT_LEN_BEFORE)) return layers;
  if (options.get("speculative_config.max_draft_len").value === null) return layers;
  const isUnambiguous = layers?.origin === "default" || layers?.value === length?.value;
  return isUnambiguous || release.atLeast(MTP_READS_MAX_DRAFT_LEN) ? length : undefined;
}

export const trtllm: EngineProfile = {
  keys: {
    kvDtype: "kv_cache_config.dtype",
    blockSize: "kv_cache_config.tokens_per_block",
    maxLength: "max_seq_len",
    maxBatch: "max_batch_size",
  },
  parallelism,
  capacity,
  draftTokens,
  transport: describeTransceiver,
};
