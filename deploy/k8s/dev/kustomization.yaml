# One replica of each service, and one PostgreSQL with no backups. See docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: linger

resources:
  - ../base
  - postgres.yaml

images:
  - name: linger
    newTag: dev

configMapGenerator:
  - name: postgres-init
    files: [databases.sql]
  - name: linger
    behavior: merge
    literals:
      - LINGER_PUBLIC_URL=http://127.0.0.1:8750

patches:
  # `kubectl port-forward` arrives on the pod's loopback.
  - target:
      kind: Deployment
      name: gateway
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/args/3
        value: 0.0.0.0
