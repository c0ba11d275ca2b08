import { stringify } from "yaml";

// Builders for small configs. Each takes plain objects that are merged over a clean default; undefined removes a key.

export function merge(base, changes) {
  const isMap = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
  if (!isMap(base) || !isMap(changes)) return changes;
  const merged = { ...base };
  for (const [key, value] of Object.entries(changes)) merged[key] = merge(base[key], value);
  return merged;
}

export function yaml(value) {
  return stringify(value, { version: "1.1", aliasDuplicateObjects: false, lineWidth: 0 });
}

const WORKER = {
  tensor_parallel_size: 4,
  max_batch_size: 32,
  max_num_tokens: 8192,
  max_seq_len: 4096,
  cache_transceiver_config: { backend: "NIXL", transceiver_runtime: "PYTHON" },
};

/** A clean TensorRT-LLM pair, with `both`, `prefill` and `decode` merged over it. */
export function workers({ both = {}, prefill = {}, decode = {} } = {}) {
  const base = merge(WORKER, both);
  return { prefill: merge(merge({ disable_overlap_scheduler: true }, base), prefill), decode: merge(base, decode) };
}

export function workerFiles(sides) {
  const { prefill, decode } = workers(sides);
  return { "prefill.yaml": yaml(prefill), "decode.yaml": yaml(decode) };
}

export function serveFile(sides, changes = {}) {
  const { prefill, decode } = workers(sides);
  const base = {
    context_servers: { num_instances: 1, urls: ["localhost:8001"], ...prefill },
    generation_servers: { num_instances: 1, urls: ["localhost:8002"], ...decode },
  };
  return yaml(merge(base, changes));
}

export function perfSanityFile(sides, changes = {}) {
  const { prefill, decode } = workers(sides);
  const base = {
    metadata: { model_name: "demo" },
    benchmark: { mode: "e2e", concurrency_list: "16", input_length: 1024, output_length: 1024 },
    hardware: { gpus_per_node: 4, num_ctx_servers: 1, num_gen_servers: 1 },
    worker_config: { ctx: prefill, gen: decode },
  };
  return yaml(merge(base, changes));
}

export function aggregatedFile(server = {}, client = {}) {
  const clients = [merge({ name: "con16", concurrency: 16, isl: 1024, osl: 1024 }, client)];
  const base = { name: "demo", ...WORKER, cache_transceiver_config: undefined, client_configs: clients };
  return yaml({
    metadata: { model_name: "demo" },
    hardware: { gpus_per_node: 4 },
    server_configs: [merge(base, server)],
  });
}

/** `roles` are the engine's own maps. For TensorRT-LLM, pass `workers(...)`. */
export function recipeFile(engine, roles, changes = {}) {
  const base = {
    name: "demo",
    model: { path: "demo-model", container: "demo-image", precision: "fp8" },
    resources: {
      gpu_type: "gb200",
      gpus_per_node: 4,
      prefill_nodes: 1,
      prefill_workers: 1,
      decode_nodes: 1,
      decode_workers: 1,
    },
    backend: { type: engine, [`${engine}_config`]: roles },
    benchmark: { type: "sa-bench", isl: 1024, osl: 1024, concurrencies: "16" },
  };
  return yaml(merge(base, changes));
}

/** A ConfigMap with both engine files, and the DynamoGraphDeployment that mounts it. */
export function dynamoFile(sides) {
  const data = workerFiles(sides);
  const service = (role) => ({
    componentType: "worker",
    subComponentType: role,
    resources: { limits: { gpu: "4" } },
    extraPodSpec: {
      volumes: [{ name: "engine", configMap: { name: "engine" } }],
      mainContainer: {
        image: "demo-image",
        command: ["python3", "-m", "dynamo.trtllm"],
        args: ["--model", "demo", "--disaggregation-mode", role, "--extra-engine-args", `/engine/${role}.yaml`],
        volumeMounts: [{ name: "engine", mountPath: "/engine" }],
      },
    },
  });
  const spec = { backendFramework: "trtllm", services: { Prefill: service("prefill"), Decode: service("decode") } };
  return [
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "engine" }, data },
    { apiVersion: "nvidia.com/v1alpha1", kind: "DynamoGraphDeployment", metadata: { name: "demo" }, spec },
  ]
    .map(yaml)
    .join("---\n");
}

/** The same TensorRT-LLM pair in each format that holds one, as texts by path. */
export const PAIR_FORMATS = {
  "trtllm-worker": workerFiles,
  "trtllm-serve": (sides) => ({ "config.yaml": serveFile(sides) }),
  "perf-sanity": (sides) => ({ "config.yaml": perfSanityFile(sides) }),
  "srt-slurm": (sides) => ({ "config.yaml": recipeFile("trtllm", workers(sides)) }),
  dynamo: (sides) => ({ "config.yaml": dynamoFile(sides) }),
};
