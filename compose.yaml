# The lab cluster. deploy/up writes .env and starts it; see docs/deployment.md.
name: bem-mcp

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  pids_limit: 1024
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

x-checked: &checked
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 60s

# An argument without a value comes from .env, or else has the Dockerfile's default.
x-build: &build
  context: .
  args:
    - BINARIES
    - CARGO_INDEX_URL
    - DEBIAN_IMAGE
    - DEBIAN_MIRROR
    - ENERGYPLUS_ARCHIVE_SHA256
    - ENERGYPLUS_ARCHIVE_URL
    - GRAFANA_IMAGE
    - PIP_INDEX_URL
    - PROMETHEUS_IMAGE
    - RUST_IMAGE

# Frontend and workers get every setting in .env, and then these.
x-settings: &settings
  OSMCP_REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/up, which makes the secrets}@redis:6379
  OSMCP_BLOB_URL: ${OSMCP_BLOB_URL:-file:///var/lib/bem-mcp/blobs}
  OSMCP_LOG_FORMAT: ${OSMCP_LOG_FORMAT:-json}
  OSMCP_METRICS_ADDR: 0.0.0.0:9090
  GRAFANA_PASSWORD: ""
  # Or a change of their number would replace the running ones.
  WORKERS: ""

services:
  frontend:
    <<: *confined
    build: { <<: *build, target: frontend }
    env_file: .env
    environment:
      <<: *settings
      MCP_HOST: 0.0.0.0
      MCP_PORT: 8000
      # A container's own log goes with it at each upgrade.
      MCP_AUDIT_FILE: ${MCP_AUDIT_FILE-/runs/.audit.jsonl}
    ports: ["${FRONTEND_LISTEN:-127.0.0.1:8000}:8000"]
    networks: [default, queue]
    volumes:
      - runs:/runs
      - blobs:/var/lib/bem-mcp/blobs
      - ${INPUTS_DIR:-./inputs}:/inputs:ro
    tmpfs: [/tmp]
    depends_on:
      redis: { condition: service_healthy }
    healthcheck: { <<: *checked, test: [CMD, check-health, "8000", /ready] }
    cpus: ${FRONTEND_CPUS:-2}
    mem_limit: ${FRONTEND_MEMORY:-4g}

  worker:
    <<: *confined
    build: { <<: *build, target: full }
    entrypoint: [tini, --, bem-worker]
    scale: ${WORKERS:-1}
    # Root, with just enough to run each slot as a user of its own.
    cap_add: [CHOWN, DAC_OVERRIDE, KILL, SETGID, SETUID]
    env_file: .env
    environment:
      <<: *settings
      MCP_TOKENS: ""
    networks: [default, queue]
    volumes:
      - blobs:/var/lib/bem-mcp/blobs
      - work:/var/lib/bem-mcp/work
    tmpfs: [/tmp]
    depends_on:
      redis: { condition: service_healthy }
    healthcheck: { <<: *checked, test: [CMD, check-health, "9090", /health] }
    # It must outlast OSMCP_DRAIN_SECONDS, or the jobs wait for their leases to run out.
    stop_grace_period: 30s${OSMCP_DRAIN_SECONDS:-5}s
    # These two set the number of slots: one for each core that has 2 GiB.
    cpus: ${WORKER_CPUS:-2}
    mem_limit: ${WORKER_MEMORY:-4g}
    pids_limit: 8192

  redis:
    <<: *confined
    image: ${REDIS_IMAGE:-redis:7.2-bookworm}
    user: redis
    # Through stdin, so that the password is in no list of processes.
    entrypoint:
      - sh
      - -c
      - |
        exec redis-server - <<END
        requirepass "$$REDISCLI_AUTH"
        dir /data
        appendonly yes
        appendfsync always
        save ""
        maxmemory ${REDIS_DATA_MEMORY:-1gb}
        maxmemory-policy noeviction
        END
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/up, which makes the secrets}
    networks: [queue]
    volumes: ["redis:/data"]
    healthcheck: { <<: *checked, test: [CMD-SHELL, "redis-cli ping | grep -q PONG"] }
    cpus: 1
    # Twice its data, as a rewrite of the append-only file can copy all of it.
    mem_limit: ${REDIS_MEMORY:-2g}

  prometheus:
    <<: *confined
    build: { <<: *build, target: prometheus }
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --storage.tsdb.retention.size=5GB
    volumes: ["prometheus:/prometheus"]
    healthcheck: { <<: *checked, test: [CMD, wget, -qO-, "http://127.0.0.1:9090/-/ready"] }
    cpus: 1
    mem_limit: 1g

  grafana:
    <<: *confined
    build: { <<: *build, target: grafana }
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/up, which makes the secrets}
      GF_PATHS_PROVISIONING: /etc/grafana/bem-mcp/provisioning
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/bem-mcp/dashboards/cluster.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["${GRAFANA_LISTEN:-127.0.0.1:3000}:3000"]
    volumes: ["grafana:/var/lib/grafana"]
    tmpfs: [/tmp]
    healthcheck: { <<: *checked, test: [CMD, wget, -qO-, "http://127.0.0.1:3000/api/health"] }
    cpus: 1
    mem_limit: 1g

  # All that must be kept, side by side, for deploy/backup and deploy/restore.
  state:
    <<: *confined
    profiles: [maintenance]
    build: { <<: *build, target: base }
    entrypoint: [tini, --]
    restart: "no"
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER]
    network_mode: none
    # Its output is the archive.
    logging: { driver: none }
    working_dir: /state
    volumes: ["runs:/state/runs", "blobs:/state/blobs", "redis:/state/redis"]

networks:
  queue:
    internal: true

volumes:
  runs:
  blobs:
  work:
  redis:
  prometheus:
  grafana:
