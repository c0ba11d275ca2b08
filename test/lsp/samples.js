export const NIXL = "nixl-requires-runtime";
export const UNPINNED = "max_batch_size: 8\ncache_transceiver_config:\n  backend: NIXL\n";
export const PINNED = `${UNPINNED}  transceiver_runtime: PYTHON\n`;

/** A worker file with its KV cache stored as `dtype`. */
export function workerWith(dtype) {
  return `${PINNED}disable_overlap_scheduler: true\nkv_cache_config:\n  dtype: ${dtype}\n`;
}

function indented(text, spaces) {
  return text.replace(/^(?=.)/gm, " ".repeat(spaces));
}

/** A recipe whose prefill and decode maps hold these lines. */
export function recipeWith(engine, prefill, decode, container = "demo-image") {
  return `name: demo
model: { path: demo-model, container: "${container}", precision: fp8 }
resources: { gpu_type: gb200, gpus_per_node: 4, prefill_nodes: 1, prefill_workers: 1, decode_nodes: 1, decode_workers: 1 }
backend:
  type: ${engine}
  ${engine}_config:
    prefill:
${indented(prefill, 6)}
    decode:
${indented(decode, 6)}
`;
}

export function withOverride(base, name, override) {
  return `base:\n${indented(base, 2)}${name}:\n${indented(override, 2)}\n`;
}

function service(role, script) {
  return `    ${role}:
      componentType: worker
      subComponentType: ${role}
      resources: { limits: { gpu: "1" } }
      extraPodSpec:
        volumes: [{ name: engine, configMap: { name: engine } }]
        mainContainer:
          image: demo-image
          volumeMounts: [{ name: engine, mountPath: /engine }]
          command: [/bin/sh, -c]
          args:
            - |
${indented(script, 14)}
`;
}

/** A DynamoGraphDeployment whose workers run these scripts. */
export function graphWith(prefill, decode) {
  return `apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata: { name: demo }
spec:
  services:
    Frontend: { componentType: frontend }
${service("prefill", prefill)}${service("decode", decode)}`;
}

/** A TensorRT-LLM graph, after a ConfigMap with the two workers' YAML. */
export function manifestWith(prefill, decode) {
  const script = (role) =>
    `python3 -m dynamo.trtllm --model-path demo \\\n  --disaggregation-mode ${role} --extra-engine-args /engine/${role}.yaml`;
  return `apiVersion: v1
kind: ConfigMap
metadata: { name: engine }
data:
  prefill.yaml: |
${indented(prefill, 4)}  decode.yaml: |
${indented(decode, 4)}---
${graphWith(script("prefill"), script("decode"))}`;
}
