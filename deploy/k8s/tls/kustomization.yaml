# Mutual TLS between the services, from the Secret linger-tls. Add it to an overlay's `components`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: linger
    behavior: merge
    literals:
      - LINGER_TLS_CA=/tls/ca.crt
      - LINGER_TLS_CERT=/tls/tls.crt
      - LINGER_TLS_KEY=/tls/tls.key
      - LINGER_TLS_MUTUAL=true

patches:
  - target:
      kind: Deployment
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: any
      spec:
        template:
          spec:
            containers:
              - name: linger
                volumeMounts:
                  - {name: tls, mountPath: /tls, readOnly: true}
            volumes:
              - {name: tls, secret: {secretName: linger-tls}}
