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
            - {name: postgres-ca, mountPath: /postgres, readOnly: true}
      volumes:
        - name: postgres-ca
          secret:
            secretName: postgres-ca  # CloudNativePG makes it. Its key is left out.
            items: [{key: ca.crt, path: ca.crt}]
