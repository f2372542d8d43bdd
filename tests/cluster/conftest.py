"""Each test file gets clusters of its own, which go when it ends."""

import pytest

import stand_ins
from cluster import Cluster
from host import attempt

# One slot for each worker, and leases that run out soon.
QUICK = {"WORKERS": 1, "WORKER_CPUS": 1, "OSMCP_LEASE_SECONDS": 10, "OSMCP_DRAIN_SECONDS": 1}


def pytest_addoption(parser):
    parser.addoption(
        "--binaries",
        metavar="FOLDER",
        help="use the bem-mcp and bem-worker in this folder instead of compiling in a container",
    )


@pytest.fixture(scope="session")
def base_images(request):
    return stand_ins.build(request.config.getoption("--binaries"))


@pytest.fixture(scope="module")
def checkout(request, base_images, tmp_path_factory):
    """Makes a cluster that is not yet started."""
    clusters, failures = [], request.session.testsfailed

    def make(**settings):
        clusters.append(Cluster(tmp_path_factory.mktemp("host"), base_images | QUICK | settings))
        return clusters[-1]

    yield make
    for cluster in reversed(clusters):
        if request.session.testsfailed > failures:
            logs = attempt("docker", "compose", "logs", "--timestamps", cwd=cluster.folder)
            (cluster.folder / "containers.log").write_text(logs.stdout)
            print(f"The containers' logs are in {cluster.folder}/containers.log")
        cluster.remove()


@pytest.fixture(scope="module")
def cluster(checkout):
    cluster = checkout()
    cluster.up()
    return cluster
