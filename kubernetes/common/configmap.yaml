# Settings, as environment variables. Pods read them at start: after a change, `kubectl rollout restart` the workers.
apiVersion: v1
kind: ConfigMap
metadata:
  name: baton-settings
  labels:
    app.kubernetes.io/name: baton
# Each of Baton's own workers reads these.
data:
  BATON_MODEL: "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: baton-ucx-settings
  labels:
    app.kubernetes.io/name: baton
# Only the workers of ucx, vllm-ucx and trtllm-ucx read these.
data:
  NIXL_BACKEND: "UCX"
  # An allow-list: without rc and ud, UCX uses neither InfiniBand nor RoCE. srd is AWS's EFA.
  UCX_TLS: "rc,ud,srd,tcp,cuda_copy,cuda_ipc,sm,self"
  UCX_NET_DEVICES: "all"
  # "yes" would make GPUDirect compulsory, and fail on a node that lacks it.
  UCX_IB_GPU_DIRECT_RDMA: "try"
  # Otherwise UCX drops shared memory, silently, when it is asked to report dead peers.
  UCX_MM_ERROR_HANDLING: "y"
  UCX_LOG_LEVEL: "warn"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: baton-engine-settings
  labels:
    app.kubernetes.io/name: baton
# Only the vLLM, SGLang and TensorRT-LLM deployments read these, their frontends too.
data:
  # A Hugging Face repository of safetensors.
  ENGINE_MODEL: "Qwen/Qwen3-0.6B"
  # What clients call it: lower-case letters, digits and dashes.
  ENGINE_MODEL_NAME: "qwen3-0-6b"
  # In tokens, and no more than the model has.
  ENGINE_CONTEXT: "32768"
