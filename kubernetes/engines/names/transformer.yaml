# Puts the overlay's instance label in the place of "baton" in every name: vllm-ucx, vllm-ucx-prefill and so on.
apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: names
replacements:
  - source:
      kind: NetworkPolicy
      fieldPath: metadata.labels.[app.kubernetes.io/instance]
    targets:
      - select: {kind: HorizontalPodAutoscaler}
        fieldPaths: [spec.scaleTargetRef.name]
      - select: {}
        fieldPaths: [metadata.name]
        options: {delimiter: "-", index: 0}
