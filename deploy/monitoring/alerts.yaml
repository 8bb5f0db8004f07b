# Prometheus rules. docs/runbook.md has an entry for each.
# They expect one installation. If a Prometheus scrapes several, add a namespace to each selector.
groups:
  - name: linger
    rules:
      - alert: LingerWitnessDead
        expr: absent(linger_chore_healthy{chore="sweeper"}) or max(linger_chore_healthy{chore="sweeper"}) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No witness is sweeping, so no owner will hear of a silent agent.

      - alert: LingerServiceDown
        expr: >-
          absent(linger_retention_lag_seconds{database="mailbox"})
          or absent(linger_outbox_age_seconds{database="gate"})
          or absent(linger_outbox_age_seconds{database="market"})
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No replica of the {{ $labels.database }} can read its database.

      - alert: LingerNotServing
        expr: min(linger_witness_lag_seconds) > 30
        for: 1m
        labels: {severity: page}
        annotations:
          summary: No gateway has been able to serve polls for {{ $value | humanizeDuration }}.

      - alert: LingerFailingRequests
        expr: sum(rate(linger_refusals_total{reason=~"UNAVAILABLE|OVERLOADED|INTERNAL|SERVICE_TOKEN_INVALID"}[5m])) by (reason) > 0.1
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Calls are failing with {{ $labels.reason }}.

      - alert: LingerChoreFailing
        expr: min(linger_chore_healthy) by (chore) == 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The chore {{ $labels.chore }} is failing or stuck on some replica.

      - alert: LingerSweeperBehind
        expr: min(linger_sweeper_lag_seconds) > 60
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Notices are {{ $value | humanizeDuration }} late.

      - alert: LingerOutboxStuck
        expr: min(linger_outbox_age_seconds) by (database) > 120
        for: 2m
        labels: {severity: page}
        annotations:
          summary: The {{ $labels.database }} has been unable to send a message for {{ $value | humanizeDuration }}.

      - alert: LingerOutboxParked
        expr: max(linger_outbox_parked) by (database) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The {{ $labels.database }} has messages that were refused for good.

      - alert: LingerRetentionBehind
        expr: min(linger_retention_lag_seconds) > 3600
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Expired events are piling up.

      - alert: LingerParkingNearlyFull
        expr: max(linger_parked_polls) > 16000
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: A gateway is near the default LINGER_PARKED_LIMIT.

      - alert: LingerCertificateExpiring
        expr: min(linger_certificate_expiry_seconds) - time() < 7 * 86400
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: A replica's certificate expires in {{ $value | humanizeDuration }}.
