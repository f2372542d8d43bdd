# Added to compose.yaml on the main host, this lets workers on other hosts reach the queue.
services:
  frontend:
    environment:
      OSMCP_BLOB_URL: ${OSMCP_BLOB_URL:?workers on other hosts need an s3:// blob store}
  redis:
    ports: ["${REDIS_LISTEN:?name a private address and a port, such as 10.0.0.5:6379}:6379"]
    # Docker publishes no port of an internal network.
    networks: [default]
