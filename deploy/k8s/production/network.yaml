# Nothing passes that a later policy does not allow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# Everything looks names up.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dns
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
# Every service calls the gRPC ones, is scraped, and exports traces.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: linger
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: linger}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {linger/monitoring: "true"}}}]
      ports: [{port: 9090}]
  egress:
    - to: [{podSelector: {matchLabels: {app.kubernetes.io/component: grpc}}}]
      ports: [{port: 8751}]
    - to: [{namespaceSelector: {matchLabels: {linger/monitoring: "true"}}}]
      ports: [{port: 4317}, {port: 4318}]
---
# Only the ingress controller reaches the gateway.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gateway}
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {linger/ingress: "true"}}}]
      ports: [{port: 8750}]
---
# The gRPC services take calls from Linger and the platform's own, and alone reach the database.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: grpc
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: grpc}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/part-of: linger}}
        - namespaceSelector: {matchLabels: {linger/client: "true"}}
      ports: [{port: 8751}]
  egress:
    - to: [{podSelector: {matchLabels: {cnpg.io/cluster: postgres}}}]
      ports: [{port: 5432}]
---
# Its instances replicate, answer their operator, and call the API server and a backup store.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {cnpg.io/cluster: postgres}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/component: grpc}}}]
      ports: [{port: 5432}]
    - from:
        - podSelector: {matchLabels: {cnpg.io/cluster: postgres}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: cnpg-system}}
      ports: [{port: 5432}, {port: 8000}]
    - from: [{namespaceSelector: {matchLabels: {linger/monitoring: "true"}}}]
      ports: [{port: 9187}]
  egress:
    - to: [{podSelector: {matchLabels: {cnpg.io/cluster: postgres}}}]
    - ports: [{port: 443}, {port: 6443}]
