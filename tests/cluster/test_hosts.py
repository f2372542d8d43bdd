"""Workers on another host, played by a second project that shares no volume and no network."""

import json
import shutil
import uuid

import pytest

from cluster import bridge_address, free_port
from host import attempt, docker, running, until
from stand_ins import DEBIAN


@pytest.fixture(scope="module")
def bucket(base_images, tmp_path_factory):
    """The settings that name it."""
    address, secret = bridge_address(), uuid.uuid4().hex
    endpoint = f"{address}:{free_port(address)}"
    keys = {"accessKey": "lab", "secretKey": secret}
    identity = {"name": "lab", "credentials": [keys], "actions": ["Read", "Write", "List"]}
    identities = tmp_path_factory.mktemp("s3") / "identities.json"
    identities.write_text(json.dumps({"identities": [identity]}))
    mounts = [f"-v{shutil.which('weed')}:/bin/weed:ro", f"-v{identities}:/identities.json:ro"]
    server = ["weed", "server", "-dir=/tmp", "-s3", "-s3.config=/identities.json"]
    small = ["-master.volumeSizeLimitMB=100", "-volume.max=50"]
    with running(*mounts, f"-p{endpoint}:8333", DEBIAN, *server, *small) as s3:

        def create():
            shell = ["docker", "exec", "-i", s3, "timeout", "20", "weed", "shell"]
            return "created" in attempt(*shell, input="s3.bucket.create -name lab").stdout

        until("the bucket", create)
        yield {
            "OSMCP_BLOB_URL": "s3://lab/blobs",
            "AWS_ENDPOINT_URL": f"http://{endpoint}",
            "AWS_ACCESS_KEY_ID": "lab",
            "AWS_SECRET_ACCESS_KEY": secret,
        }


def test_a_worker_on_another_host_needs_only_redis_and_the_bucket(cluster, checkout, bucket):
    main, address = cluster, bridge_address()
    redis = f"{address}:{free_port(address)}"
    user = main.admit("kim")
    user.simulate(14, cache=True)
    main.set(COMPOSE_FILE="compose.yaml:deploy/main-host.yaml", REDIS_LISTEN=redis)
    assert "need an s3:// blob store" in main.refusal("up", main.url)
    main.set(**bucket)
    main.up()
    main.compose("stop", "worker")

    other = checkout(COMPOSE_FILE="compose.yaml:deploy/worker-host.yaml", REDIS_ADDRESS=redis)
    other.set(REDIS_PASSWORD=main.settings()["REDIS_PASSWORD"], **bucket)
    other.deploy("up", main.url)
    assert other.compose("ps", "--services") == "worker"

    # The cached result stayed behind in the old store, so this runs again.
    worker = other.container("worker")
    assert user.workers_of(user.simulate(14, cache=True)) == [worker]
    assert docker("exec", worker, "ls", "/var/lib/bem-mcp/blobs") == ""
