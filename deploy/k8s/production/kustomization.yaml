# Set the image, and the host here and in ingress.yaml. See docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: linger

resources:
  - ../base
  - postgres.yaml
  - scaling.yaml
  - network.yaml
  - ingress.yaml

images:
  - name: linger
    newName: registry.example.com/linger
    newTag: 0.1.0

configMapGenerator:
  - name: linger
    behavior: merge
    literals:
      - LINGER_PUBLIC_URL=https://linger.example.com
      - PGSSLMODE=verify-full
      - PGSSLROOTCERT=/postgres/ca.crt

patches:
  - path: spread.yaml
    target:
      kind: Deployment
  - path: postgres-ca.yaml
    target:
      kind: Deployment
      labelSelector: app.kubernetes.io/component=grpc
