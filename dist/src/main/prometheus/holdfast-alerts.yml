# Alerts on the metrics of 'holdfast console'. Each runbook_url is relative to the archive's folder.
groups:
  - name: holdfast
    rules:
      - alert: HoldfastNoMaster
        expr: holdfast_store_has_master == 0 or holdfast_store_master_answers == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No master is serving the store, so nothing is delivered.
          runbook_url: docs/operations/runbook.md#there-is-no-master

      - alert: HoldfastStoreDown
        expr: holdfast_store_up == 0 or up{job="holdfast"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The store cannot be read, so the other alerts cannot fire.
          runbook_url: docs/operations/runbook.md#the-store-cannot-be-read

      - alert: HoldfastNotCounted
        expr: holdfast_store_up == 1 unless holdfast_store_count_age_seconds < 600
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: The messages cannot be counted, so the alerts on their age and on dead letters cannot fire.
          runbook_url: docs/operations/runbook.md#the-store-cannot-be-read

      - alert: HoldfastOldMessage
        expr: holdfast_destination_oldest_seconds > 300 unless holdfast_destination_for_dead_letters == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: 'A message of {{ or $labels.queue $labels.subscription }} has waited for {{ $value | humanizeDuration }}.'
          runbook_url: docs/operations/runbook.md#messages-wait-too-long

      - alert: HoldfastDeadLetters
        expr: holdfast_store_dead_letters > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: 'Dead letters are waiting: {{ $value }}.'
          runbook_url: docs/operations/runbook.md#there-are-dead-letters

      - alert: HoldfastOldBranch
        expr: holdfast_store_oldest_in_doubt_seconds > 300
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: 'An XA branch has been in doubt for {{ $value | humanizeDuration }}, and holds its messages.'
          runbook_url: docs/operations/runbook.md#a-branch-stays-in-doubt
