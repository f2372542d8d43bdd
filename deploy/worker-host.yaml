# Added to compose.yaml on another host, this leaves only the workers.
services:
  worker:
    depends_on: !reset {}
    environment:
      OSMCP_BLOB_URL: ${OSMCP_BLOB_URL:?copy it from the main host}
      OSMCP_REDIS_URL: redis://:${REDIS_PASSWORD}@${REDIS_ADDRESS:?set it to the main host's REDIS_LISTEN}
  frontend: &elsewhere
    profiles: [main-host]
  redis: *elsewhere
  prometheus: *elsewhere
  grafana: *elsewhere
