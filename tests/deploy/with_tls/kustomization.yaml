apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: linger
resources: [../../../deploy/k8s/production]
components: [../../../deploy/k8s/tls]
