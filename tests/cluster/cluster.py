"""A copy of the checkout, deployed and looked after with the documented commands."""

import json
import shutil
import socket
import uuid

from host import REPOSITORY, attempt, docker, inspect, run, until
from stand_ins import DEBIAN
from user import User

# Grafana has no stand-in that can run.
SERVICES = ["frontend", "worker", "redis", "prometheus"]


def free_port(address="127.0.0.1"):
    with socket.create_server((address, 0)) as listener:
        return listener.getsockname()[1]


def bridge_address():
    """This host, as containers and builds reach it."""
    routes = docker("run", "--rm", DEBIAN, "cat", "/proc/net/route")
    gateway = routes.splitlines()[1].split()[2]
    return socket.inet_ntoa(bytes.fromhex(gateway)[::-1])


class Cluster:
    def __init__(self, folder, settings):
        self.folder = folder
        self.name = f"bem-test-{uuid.uuid4().hex[:8]}"
        self.url = f"http://127.0.0.1:{free_port()}"
        local = shutil.ignore_patterns(".env", ".git", "target")
        shutil.copytree(REPOSITORY, folder, ignore=local, dirs_exist_ok=True)
        shutil.rmtree(folder / "inputs", ignore_errors=True)
        self.set(COMPOSE_PROJECT_NAME=self.name, **settings)

    def set(self, **settings):
        """Adds to .env, where the last line of a name counts."""
        with open(self.folder / ".env", "a") as file:
            file.writelines(f"{name}={value}\n" for name, value in settings.items())

    def settings(self):
        return dict(line.split("=", 1) for line in (self.folder / ".env").read_text().splitlines())

    def deploy(self, command, *arguments):
        return run(self.folder / "deploy" / command, *arguments)

    def refusal(self, command, *arguments):
        """What a command that must fail says."""
        done = attempt(self.folder / "deploy" / command, *arguments)
        assert done.returncode != 0, done.stdout
        return done.stdout + done.stderr

    def up(self, *arguments):
        return self.deploy("up", self.url, *arguments, *SERVICES)

    def compose(self, *arguments, **options):
        return docker("compose", *arguments, cwd=self.folder, **options)

    def remove(self):
        """Goes by labels, which also works when .env is broken."""
        label = f"--filter=label=com.docker.compose.project={self.name}"
        ours = ["--quiet", label]
        if containers := docker("ps", "--all", *ours).split():
            docker("rm", "--force", "--volumes", *containers)
        for kind in "network", "volume":
            if names := docker(kind, "ls", *ours).split():
                docker(kind, "rm", *names)
        tags = ["--format", "{{.Repository}}", "--filter", f"reference={self.name}-*"]
        if images := docker("image", "ls", *tags).split():
            docker("image", "rm", *images)
        # Those that an upgrade replaced.
        docker("image", "prune", "--force", label)

    def containers(self, service):
        """Short ids, which are also their host names."""
        return [container[:12] for container in self.compose("ps", "--quiet", service).split()]

    def container(self, service):
        [container] = self.containers(service)
        return container

    def address(self, service, network="default"):
        networks = inspect(self.container(service))["NetworkSettings"]["Networks"]
        return networks[f"{self.name}_{network}"]["IPAddress"]

    def admit(self, name):
        name = f"{name}-{uuid.uuid4().hex[:6]}"
        token = self.compose("exec", "-T", "frontend", "bem-mcp", "token", "add", name)
        return User(name, self.url, token)

    def crash(self, service):
        """Kills a service, starts it again and waits until it is healthy."""
        container = self.container(service)
        docker("kill", container)
        docker("start", container)
        until(service, lambda: inspect(container)["State"]["Health"]["Status"] == "healthy")


def log_of(container):
    """The container's log, every line of which must be JSON."""
    return [json.loads(line) for line in attempt("docker", "logs", container).stderr.splitlines()]
