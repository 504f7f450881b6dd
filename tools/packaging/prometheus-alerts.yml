# Alerts to start from. Name this file under rule_files in prometheus.yml.
groups:
  - name: hitd
    rules:
      - alert: HitdRefusesWrites
        expr: hitd_writes_refused == 1
        annotations:
          summary: The disk does not take writes. `hit status` gives the cause.
      - alert: HitdDropsOneWayHits
        expr: increase(hitd_unanswered_errors_total[10m]) > 0
        annotations:
          summary: One-way commands were refused. hitd's log names some.
      - alert: HitdCompactionFails
        expr: increase(hitd_compaction_failures_total[10m]) > 0
        annotations:
          summary: A compaction failed. hitd's log gives the cause.
      # An idle daemon has nothing to compact. Keep both times above --compact-every.
      - alert: HitdCompactionIsLate
        expr: hitd_compaction_age_seconds > 900 and hitd_log_backlog_bytes > 0
        for: 15m
        annotations:
          summary: The log is not being compacted.
      - alert: HitdSyncsSlowly
        expr: histogram_quantile(0.99, rate(hitd_sync_duration_seconds_bucket[5m])) > 0.1
        for: 10m
        annotations:
          summary: Confirmed writes wait over 100 ms for the disk.
      - alert: HitdTurnsClientsAway
        expr: increase(hitd_connections_refused_total[10m]) > 0
        annotations:
          summary: Clients were turned away at --max-connections.
      - alert: HitdHidesCounters
        expr: hitd_prefix_capped == 1
        annotations:
          summary: A --metrics-prefix has more counters than --metrics-max-series.
