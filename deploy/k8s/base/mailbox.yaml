apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailbox
  labels:
    app.kubernetes.io/component: grpc
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: mailbox
  template:
    metadata:
      labels:
        app.kubernetes.io/name: mailbox
        app.kubernetes.io/component: grpc
    spec:
      containers:
        - name: linger
          args: [run, mailbox, --host, $(POD_IP)]
          env:
            - name: LINGER_MAILBOX_DATABASE_URL
              value: postgresql://mailbox@postgres-rw/mailbox
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  name: mailbox-database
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
  name: mailbox
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: mailbox
  ports:
    - name: grpc
      port: 8751
      targetPort: grpc
