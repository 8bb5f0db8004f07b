apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - namespace.yaml
  - gateway.yaml
  - mailbox.yaml
  - gate.yaml
  - witness.yaml
  - market.yaml

patches:
  - path: every-pod.yaml
    target:
      kind: Deployment
  - path: grpc-pod.yaml
    target:
      kind: Deployment
      labelSelector: app.kubernetes.io/component=grpc

configMapGenerator:
  - name: linger
    literals:
      # Headless Services: each name gives every ready pod, and calls take turns among them.
      - LINGER_MAILBOX_ADDRESS=dns:///mailbox:8751
      - LINGER_GATE_ADDRESS=dns:///gate:8751
      - LINGER_WITNESS_ADDRESS=dns:///witness:8751
      - LINGER_MARKET_ADDRESS=dns:///market:8751
      - LINGER_PROBE_PORT=8752
      - LINGER_METRICS_PORT=9090
      - LINGER_DRAIN=5s
