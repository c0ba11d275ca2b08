# A clean Dynamo deployment whose two workers share one engine file.
apiVersion: v1
kind: ConfigMap
metadata:
  name: engine
data:
  engine.yaml: |
    tensor_parallel_size: 2
    cache_transceiver_config:
      backend: NIXL
      transceiver_runtime: PYTHON
---
apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: demo
spec:
  backendFramework: trtllm
  services:
    Prefill:
      componentType: worker
      subComponentType: prefill
      resources: { limits: { gpu: "2" } }
      extraPodSpec:
        volumes: &volumes
          - { name: engine, configMap: { name: engine } }
        mainContainer:
          image: &image nvidia/ai-dynamo/tensorrtllm-runtime:1.7.0
          command: [/bin/sh, -c]
          args:
            - python3 -m dynamo.trtllm --model demo --disaggregation-mode prefill --extra-engine-args /etc/engine/engine.yaml
          volumeMounts: &mounts
            - { name: engine, mountPath: /etc/engine }
    Decode:
      componentType: worker
      subComponentType: decode
      resources: { limits: { gpu: "2" } }
      extraPodSpec:
        volumes: *volumes
        mainContainer:
          image: *image
          command: [/bin/sh, -c]
          args:
            - python3 -m dynamo.trtllm --model demo --disaggregation-mode decode --extra-engine-args /etc/engine/engine.yaml
          volumeMounts: *mounts
