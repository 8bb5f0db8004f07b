apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 60
      containers:
        - name: linger
          env:
            # Callers find replicas by DNS, whose answers a cluster commonly caches for 30 s.
            - name: LINGER_DRAIN
              value: 35s
          ports:
            - name: grpc
              containerPort: 8751
            - name: probe
              containerPort: 8752
          startupProbe:  # Migrations come first.
            grpc:
              port: 8752
              service: liveness
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc:
              port: 8752
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc:
              port: 8752
              service: liveness
            timeoutSeconds: 5
