global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: frontend
    static_configs:
      - targets: ["frontend:9090"]

  # Docker's name server gives one address for each running replica.
  - job_name: worker
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 9090
        refresh_interval: 5s
