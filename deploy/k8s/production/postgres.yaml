# Needs CloudNativePG 1.25 or later.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: postgres
spec:
  instances: 3
  storage:
    size: 50Gi
  resources:
    requests:
      cpu: "1"
      memory: 2Gi
  postgresql:
    # A commit waits for one standby, so that a failover loses nothing that was acknowledged.
    synchronous:
      method: any
      number: 1
    parameters:
      max_connections: "300"  # 11 for each replica, at the autoscalers' limits and during a rollout.
      shared_buffers: 512MB
    pg_hba:
      - hostssl sameuser mailbox,gate,witness,market all scram-sha-256
      - host all mailbox,gate,witness,market all reject
  managed:
    roles:
      - {name: mailbox, login: true, passwordSecret: {name: mailbox-database}}
      - {name: gate, login: true, passwordSecret: {name: gate-database}}
      - {name: witness, login: true, passwordSecret: {name: witness-database}}
      - {name: market, login: true, passwordSecret: {name: market-database}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Database
metadata:
  name: mailbox
spec: {name: mailbox, owner: mailbox, cluster: {name: postgres}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Database
metadata:
  name: gate
spec: {name: gate, owner: gate, cluster: {name: postgres}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Database
metadata:
  name: witness
spec: {name: witness, owner: witness, cluster: {name: postgres}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Database
metadata:
  name: market
spec: {name: market, owner: market, cluster: {name: postgres}}
