rule_files: [../../main/prometheus/holdfast-alerts.yml]
tests:
  - interval: 1m
    input_series:
      # A takeover, a passing branch, a brief wait and a dead letter's age are no cause for alarm.
      - {series: 'holdfast_store_has_master{store="well"}', values: 1 1 1 1 0 1}
      - {series: 'holdfast_store_up{store="well"}', values: 1+0x5}
      - {series: 'holdfast_store_count_age_seconds{store="well"}', values: 30+0x5}
      - {series: 'holdfast_store_dead_letters{store="well"}', values: 0+0x5}
      - {series: 'holdfast_store_oldest_in_doubt_seconds{store="well"}', values: 0.1+0x5}
      - {series: 'holdfast_destination_oldest_seconds{store="well",queue="orders"}', values: 20+0x5}
      - {series: 'holdfast_destination_oldest_seconds{store="well",queue="DLQ"}', values: 900+60x5}
      - {series: 'holdfast_destination_for_dead_letters{store="well",queue="DLQ"}', values: 1+0x5}

      - {series: 'holdfast_store_has_master{store="killed"}', values: 1 0+0x4}
      - {series: 'holdfast_store_master_answers{store="frozen"}', values: 1 0+0x4}
      - {series: 'holdfast_store_up{store="down"}', values: 1 0+0x4}
      - {series: 'holdfast_store_up{store="uncounted"}', values: 1+0x5}
      - {series: 'holdfast_destination_oldest_seconds{store="ill",queue="orders"}', values: 200+60x5}
      - {series: 'holdfast_destination_for_dead_letters{store="ill",queue="orders"}', values: 0+0x5}
      - {series: 'holdfast_store_dead_letters{store="ill"}', values: 0 3+0x4}
      - {series: 'holdfast_store_oldest_in_doubt_seconds{store="ill"}', values: 200+60x5}
    promql_expr_test:
      - expr: count by (alertname, store) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="HoldfastNoMaster",store="killed"}', value: 1}
          - {labels: '{alertname="HoldfastNoMaster",store="frozen"}', value: 1}
          - {labels: '{alertname="HoldfastStoreDown",store="down"}', value: 1}
          - {labels: '{alertname="HoldfastNotCounted",store="uncounted"}', value: 1}
          - {labels: '{alertname="HoldfastOldMessage",store="ill"}', value: 1}
          - {labels: '{alertname="HoldfastDeadLetters",store="ill"}', value: 1}
          - {labels: '{alertname="HoldfastOldBranch",store="ill"}', value: 1}
