rule_files: [../../deploy/monitoring/alerts.yaml]

tests:
  - name: every witness is gone
    interval: 1m
    input_series:
      - {series: 'linger_chore_healthy{chore="sweeper",pod="a"}', values: 1 1 stale}
    alert_rule_test:
      - alertname: LingerWitnessDead
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: page, chore: sweeper}
            exp_annotations:
              summary: No witness is sweeping, so no owner will hear of a silent agent.

  - name: every witness is stuck
    interval: 1m
    input_series:
      - {series: 'linger_chore_healthy{chore="sweeper",pod="a"}', values: 0x10}
    alert_rule_test:
      - alertname: LingerWitnessDead
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: No witness is sweeping, so no owner will hear of a silent agent.

  - name: one witness still sweeps
    interval: 1m
    input_series:
      - {series: 'linger_chore_healthy{chore="sweeper",pod="a"}', values: 0x10}
      - {series: 'linger_chore_healthy{chore="sweeper",pod="b"}', values: 1x10}
    alert_rule_test:
      - alertname: LingerWitnessDead
        eval_time: 10m

  - name: an outbox is stuck
    interval: 1m
    input_series:
      - {series: 'linger_outbox_age_seconds{database="market"}', values: 0+60x10}
    alert_rule_test:
      - alertname: LingerOutboxStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: page, database: market}
            exp_annotations:
              summary: The market has been unable to send a message for 10m 0s.

  - name: rate limiting is no failure
    interval: 1m
    input_series:
      - {series: 'linger_refusals_total{reason="RATE_LIMITED"}', values: 0+600x20}
    alert_rule_test:
      - alertname: LingerFailingRequests
        eval_time: 20m
