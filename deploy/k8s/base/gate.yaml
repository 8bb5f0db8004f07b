apiVersion: apps/v1
kind: Deployment
metadata:
  name: gate
  labels:
    app.kubernetes.io/component: grpc
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gate
        app.kubernetes.io/component: grpc
    spec:
      containers:
        - name: linger
          args: [run, gate, --host, $(POD_IP)]
          env:
            - name: LINGER_GATE_DATABASE_URL
              value: postgresql://gate@postgres-rw/gate
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  name: gate-database
                  key: password
          resources:
            requests:
              cpu: 250m
              memory: 192Mi
            limits:
              memory: 1Gi
---
apiVersion: v1
kind: Service
metadata:
  name: gate
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: gate
  ports:
    - name: grpc
      port: 8751
      targetPort: grpc
