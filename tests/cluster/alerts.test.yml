# For `promtool test rules`. A check with no exp_alerts expects silence.
rule_files: [../../deploy/prometheus/alerts.yml]

tests:
  # A restart passes, an outage does not.
  - interval: 1m
    input_series:
      - { series: 'up{job="frontend"}', values: 1 0 1 0x5 }
      - { series: 'up{job="worker"}', values: 0x8 }
    alert_rule_test:
      - { alertname: FrontendDown, eval_time: 2m }
      - { alertname: FrontendDown, eval_time: 4m }
      - alertname: FrontendDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: frontend }
            exp_annotations:
              summary: Nobody can reach the service. See `docker compose logs frontend`.

  # Redis stays away.
  - interval: 1m
    input_series:
      - { series: 'bem_queue_up', values: 1 1 0x5 }
    alert_rule_test:
      - { alertname: QueueDown, eval_time: 2m }
      - alertname: QueueDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: The frontend cannot reach Redis. See `docker compose logs redis`.

  # Workers are missed only while the queue answers.
  - interval: 1m
    input_series:
      - { series: 'bem_queue_up{instance="f"}', values: 0x5 1x9 }
      - { series: 'bem_workers{instance="f"}', values: 0x10 2x4 }
    alert_rule_test:
      - { alertname: NoWorkers, eval_time: 5m }
      - { alertname: NoWorkers, eval_time: 12m }
      - alertname: NoWorkers
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: critical, instance: f }
            exp_annotations:
              summary: No worker is serving the queue. See `docker compose logs worker`.

  # A backlog that moves is no stall.
  - interval: 1m
    input_series:
      - { series: 'bem_queue_jobs{lane="long",state="waiting"}', values: 50x40 }
      - { series: 'bem_queue_jobs{lane="long",state="running"}', values: 2x15 0x24 }
      - { series: 'bem_queue_jobs{lane="short",state="waiting"}', values: 0x40 }
      - { series: 'bem_queue_jobs{lane="short",state="running"}', values: 0x40 }
    alert_rule_test:
      - { alertname: QueueStalled, eval_time: 15m }
      - alertname: QueueStalled
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, lane: long }
            exp_annotations:
              summary: Jobs wait in the long lane and none runs. Check that a worker has their engine.

  # An hour's wait in one lane, a minute's in the other.
  - interval: 1m
    input_series:
      - { series: 'bem_job_wait_seconds_sum{lane="long"}', values: 0+3600x30 }
      - { series: 'bem_job_wait_seconds_count{lane="long"}', values: 0+1x30 }
      - { series: 'bem_job_wait_seconds_sum{lane="short"}', values: 0+60x30 }
      - { series: 'bem_job_wait_seconds_count{lane="short"}', values: 0+1x30 }
    alert_rule_test:
      - { alertname: LongWaits, eval_time: 10m }
      - alertname: LongWaits
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, lane: long }
            exp_annotations:
              summary: Jobs in the long lane wait over half an hour on average. Add workers.

  # One lost worker passes, and retries add up across workers.
  - interval: 1m
    input_series:
      - { series: 'bem_job_retries_total{instance="a"}', values: 0 2x40 4x9 }
      - { series: 'bem_job_retries_total{instance="b"}', values: 0x41 4x9 }
    alert_rule_test:
      - { alertname: JobsRetried, eval_time: 30m }
      - alertname: JobsRetried
        eval_time: 45m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Jobs keep being retried. Look for storage faults and lack of memory in the workers' logs.

  # Many failures among more successes pass.
  - interval: 1m
    input_series:
      - { series: 'bem_runs_finished_total{status="failed"}', values: 0+1x150 }
      - { series: 'bem_runs_finished_total{status="success"}', values: 0+3x60 180x89 }
    alert_rule_test:
      - { alertname: MostRunsFail, eval_time: 60m }
      - alertname: MostRunsFail
        eval_time: 140m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Over half of the last hour's runs failed. Run `bem-mcp doctor` in the frontend.

  # A few failures alone pass.
  - interval: 1m
    input_series:
      - { series: 'bem_runs_finished_total{status="failed"}', values: 0 3x60 }
    alert_rule_test:
      - { alertname: MostRunsFail, eval_time: 40m }

  # One failure is enough.
  - interval: 1m
    input_series:
      - { series: 'bem_sandbox_failures_total{instance="a"}', values: 0x5 1x30 }
    alert_rule_test:
      - { alertname: SandboxFailing, eval_time: 5m }
      - { alertname: SandboxFailing, eval_time: 30m }
      - alertname: SandboxFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: Worker a could not confine a job, and did not run it. See its log.

  # One restart passes.
  - interval: 1m
    input_series:
      - { series: 'process_start_time_seconds{job="worker",instance="a"}', values: 1 2x20 3+1x9 }
    alert_rule_test:
      - { alertname: RestartLoop, eval_time: 10m }
      - alertname: RestartLoop
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning, job: worker, instance: a }
            exp_annotations:
              summary: The worker at a keeps restarting. See its log and its memory limit.

  # Workers on one disk raise one alert.
  - interval: 1m
    input_series:
      - { series: 'bem_disk_size_bytes{volume="work",instance="a"}', values: 100x40 }
      - { series: 'bem_disk_free_bytes{volume="work",instance="a"}', values: 11x15 9x24 }
      - { series: 'bem_disk_size_bytes{volume="work",instance="b"}', values: 100x40 }
      - { series: 'bem_disk_free_bytes{volume="work",instance="b"}', values: 11x15 9x24 }
    alert_rule_test:
      - { alertname: DiskLow, eval_time: 15m }
      - alertname: DiskLow
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, volume: work }
            exp_annotations:
              summary: The disk of work is over 90 % full. Delete old runs or add space.

  # From 2 GB to 1 GB.
  - interval: 1m
    input_series:
      - { series: 'bem_disk_free_bytes{volume="runs"}', values: 2000000000x5 1000000000x5 }
    alert_rule_test:
      - { alertname: DiskFull, eval_time: 5m }
      - alertname: DiskFull
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, volume: runs }
            exp_annotations:
              summary: The disk of runs has under 1 GiB free, so runs will fail. Make room now.

  # A flood of one status.
  - interval: 1m
    input_series:
      - { series: 'bem_http_refusals_total{status="401"}', values: 0+120x20 }
      - { series: 'bem_http_refusals_total{status="403"}', values: 0+10x20 }
    alert_rule_test:
      - { alertname: ManyRefusals, eval_time: 5m }
      - alertname: ManyRefusals
        eval_time: 18m
        exp_alerts:
          - exp_labels: { severity: warning, status: "401" }
            exp_annotations:
              summary: Over one request a second is refused with 401. See the frontend's log.
