apiVersion: apps/v1
kind: Deployment
metadata:
  name: market
  labels:
    app.kubernetes.io/component: grpc
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: market
  template:
    metadata:
      labels:
        app.kubernetes.io/name: market
        app.kubernetes.io/component: grpc
    spec:
      containers:
        - name: linger
          args: [run, market, --host, $(POD_IP)]
          env:
            - name: LINGER_MARKET_DATABASE_URL
              value: postgresql://market@postgres-rw/market
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  name: market-database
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
  name: market
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: market
  ports:
    - name: grpc
      port: 8751
      targetPort: grpc
