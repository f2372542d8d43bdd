"""What deploy/up makes, and how its containers are confined."""

import json
import socket
import stat

import httpx2
import pytest

from cluster import SERVICES
from host import attempt, docker, inspect
from user import HeldRun, lighting_gj, write_box_osm

CHOWN, DAC_OVERRIDE, KILL, SETGID, SETUID = (1 << bit for bit in (0, 1, 5, 6, 7))


def process(container, pid):
    lines = docker("exec", container, "cat", f"/proc/{pid}/status").splitlines()
    return {name: value.split() for name, value in (line.split(":", 1) for line in lines)}


def test_there_is_no_default_secret_and_no_default_address(checkout):
    cluster = checkout()
    bare = attempt("docker", "compose", "config", cwd=cluster.folder)
    assert bare.returncode != 0
    assert "run deploy/up" in bare.stderr
    before = cluster.settings()
    for arguments in [], ["ftp://labbox"], ["http://labbox/$(id)"]:
        assert "Give the address" in cluster.refusal("up", *arguments)
    assert cluster.settings() == before


@pytest.mark.parametrize(
    ("url", "address", "port"),
    [
        ("https://bem.lab.example", "127.0.0.1", "8000"),
        ("http://localhost:8100/", "127.0.0.1", "8100"),
        ("http://labbox:8200", None, "8200"),
    ],
)
def test_only_a_plain_address_on_the_network_opens_a_port_to_it(checkout, url, address, port):
    cluster = checkout()
    # It has written .env by the time that Compose is asked for a service that does not exist.
    assert "no such service" in cluster.refusal("up", url, "nothing")
    services = json.loads(cluster.compose("config", "--format", "json"))["services"]
    published = {
        name: [(each.get("host_ip"), each["published"]) for each in service["ports"]]
        for name, service in services.items()
        if "ports" in service
    }
    assert published == {"frontend": [(address, port)], "grafana": [("127.0.0.1", "3000")]}


def test_the_secrets_are_made_once_and_kept_private(cluster):
    made = cluster.settings()
    assert len({made["REDIS_PASSWORD"], made["GRAFANA_PASSWORD"]}) == 2
    assert len(made["REDIS_PASSWORD"]) == len(made["GRAFANA_PASSWORD"]) == 48
    assert stat.S_IMODE((cluster.folder / ".env").stat().st_mode) == 0o600

    before = [cluster.container(service) for service in SERVICES]
    cluster.deploy("up", *SERVICES)
    assert "already" in cluster.refusal("up", "http://elsewhere:8000")
    assert cluster.settings() == made
    assert [cluster.container(service) for service in SERVICES] == before

    assert made["REDIS_PASSWORD"] not in cluster.compose("top") + cluster.compose("logs")
    assert made["GRAFANA_PASSWORD"] not in docker("inspect", *before)


def test_nobody_is_admitted_without_a_token(cluster):
    assert httpx2.post(f"{cluster.url}/mcp", json={}, trust_env=False).status_code == 401


def test_redis_wants_its_password_and_keeps_every_job(cluster):
    with socket.create_connection((cluster.address("redis", "queue"), 6379)) as stranger:
        stranger.sendall(b"PING\r\n")
        assert stranger.recv(100).startswith(b"-NOAUTH")
    wanted = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    for name, value in wanted.items():
        reply = cluster.compose("exec", "-T", "redis", "redis-cli", "config", "get", name)
        assert reply.split() == [name, value]
    assert "No faults" in cluster.compose("exec", "-T", "frontend", "bem-mcp", "doctor")


@pytest.mark.parametrize("service", SERVICES)
def test_a_container_is_healthy_limited_and_unprivileged(cluster, service):
    container = cluster.container(service)
    found = inspect(container)
    limits, first = found["HostConfig"], process(container, 1)
    assert found["State"]["Health"]["Status"] == "healthy"
    assert not limits["Privileged"]
    assert limits["ReadonlyRootfs"]
    assert min(limits["Memory"], limits["NanoCpus"], limits["PidsLimit"]) > 0
    assert (first["NoNewPrivs"], first["Seccomp"]) == (["1"], ["2"])
    capabilities = CHOWN | DAC_OVERRIDE | KILL | SETGID | SETUID if service == "worker" else 0
    assert int(first["CapBnd"][0], 16) == capabilities
    assert (first["Uid"][0] == "0") == (service == "worker")


def test_the_engine_runs_in_the_sandbox_as_a_user_of_its_own(cluster):
    user = cluster.admit("kim")
    run = HeldRun(user, 12)
    engine, worker = process(run.worker, run.pid), process(run.worker, 1)
    run.release()
    assert int(engine["Uid"][0]) > 60_000
    assert int(engine["CapEff"][0], 16) == int(engine["CapPrm"][0], 16) == 0
    # Beside Docker's own.
    assert int(engine["Seccomp_filters"][0]) > int(worker["Seccomp_filters"][0])
    run.assert_right()
    assert user.status(run.id)["provenance"]["sandbox"] in ("full", "landlock")


def test_a_shared_osm_is_simulated_and_its_result_downloaded(cluster):
    write_box_osm(f"{cluster.name}-worker", cluster.folder / "inputs", watts=3)
    user = cluster.admit("kim")
    run_id = user.submit("/inputs/box.osm", annual=True)
    assert user.lighting(run_id) == lighting_gj(3)
    result = f"{user.status(run_id)['run_dir']}/run/eplusout.sql"
    link = user.call("request_download", path=result)["download_url"]
    assert httpx2.get(link, trust_env=False).content.startswith(b"SQLite format 3")


def test_the_frontend_has_no_engine_and_no_python(cluster):
    programs = [
        "-name",
        "python3*",
        "-o",
        "-name",
        "libenergyplus*",
        "-o",
        "-name",
        "libopenstudio*",
    ]
    search = ["find", "/usr/bin", "/var/lib/bem-mcp/engines", *programs]
    assert docker("exec", cluster.container("frontend"), *search) == ""
    assert "libenergyplus" in docker("exec", cluster.container("worker"), *search)
