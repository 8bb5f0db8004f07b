apiVersion: apps/v1
kind: Deployment
metadata:
  name: witness
  labels:
    app.kubernetes.io/component: grpc
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: witness
  template:
    metadata:
      labels:
        app.kubernetes.io/name: witness
        app.kubernetes.io/component: grpc
    spec:
      containers:
        - name: linger
          args: [run, witness, --host, $(POD_IP)]
          env:
            - name: LINGER_WITNESS_DATABASE_URL
              value: postgresql://witness@postgres-rw/witness
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  name: witness-database
                  key: password
          resources:
            requests:
              cpu: 100m
              memory: 192Mi
            limits:
              memory: 1Gi
---
apiVersion: v1
kind: Service
metadata:
  name: witness
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: witness
  ports:
    - name: grpc
      port: 8751
      targetPort: grpc
