# Each rule is tested in tests/cluster/alerts.test.yml.
groups:
  - name: bem-mcp
    rules:
      - alert: FrontendDown
        expr: up{job="frontend"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Nobody can reach the service. See `docker compose logs frontend`.

      - alert: QueueDown
        expr: bem_queue_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The frontend cannot reach Redis. See `docker compose logs redis`.

      - alert: NoWorkers
        expr: bem_workers == 0 and on (instance) bem_queue_up == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is serving the queue. See `docker compose logs worker`.

      # From the frontend's figures alone, so that workers on other hosts count.
      - alert: QueueStalled
        expr: >-
          sum by (lane) (bem_queue_jobs{state="waiting"}) > 0
          and sum by (lane) (bem_queue_jobs{state="running"}) == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Jobs wait in the {{ $labels.lane }} lane and none runs. Check that a worker has their engine.

      - alert: LongWaits
        expr: >-
          sum by (lane) (increase(bem_job_wait_seconds_sum[1h]))
          / sum by (lane) (increase(bem_job_wait_seconds_count[1h])) > 1800
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Jobs in the {{ $labels.lane }} lane wait over half an hour on average. Add workers.

      - alert: JobsRetried
        expr: sum(increase(bem_job_retries_total[30m])) > 5
        labels: { severity: warning }
        annotations:
          summary: Jobs keep being retried. Look for storage faults and lack of memory in the workers' logs.

      # One user's broken model is no alarm.
      - alert: MostRunsFail
        expr: >-
          sum(increase(bem_runs_finished_total{status="failed"}[1h])) > 10
          and sum(increase(bem_runs_finished_total{status="failed"}[1h]))
          / sum(increase(bem_runs_finished_total[1h])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over half of the last hour's runs failed. Run `bem-mcp doctor` in the frontend.

      - alert: SandboxFailing
        expr: increase(bem_sandbox_failures_total[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: Worker {{ $labels.instance }} could not confine a job, and did not run it. See its log.

      - alert: RestartLoop
        expr: changes(process_start_time_seconds[15m]) > 3
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.job }} at {{ $labels.instance }} keeps restarting. See its log and its memory limit.

      - alert: DiskLow
        expr: min by (volume) (bem_disk_free_bytes / bem_disk_size_bytes) < 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The disk of {{ $labels.volume }} is over 90 % full. Delete old runs or add space.

      - alert: DiskFull
        expr: min by (volume) (bem_disk_free_bytes) < 2 ^ 30
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The disk of {{ $labels.volume }} has under 1 GiB free, so runs will fail. Make room now.

      - alert: ManyRefusals
        expr: sum by (status) (rate(bem_http_refusals_total[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over one request a second is refused with {{ $labels.status }}. See the frontend's log.
