"""Commands on the Docker host, and waiting for what they set going."""

import json
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
REPOSITORY = HERE.parent.parent
# Generous, as it is only spent when a test fails.
PATIENCE_SECONDS = 240


def attempt(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def run(*command, **options):
    done = attempt(*command, **options)
    assert done.returncode == 0, f"{command}:\n{done.stdout[-3000:]}\n{done.stderr[-6000:]}"
    return done.stdout.strip()


def docker(*arguments, **options):
    return run("docker", *arguments, **options)


@contextmanager
def running(*arguments):
    """A container beside the cluster."""
    container = docker("run", "--detach", *arguments)
    try:
        yield container
    finally:
        docker("rm", "--force", "--volumes", container)


def inspect(name):
    return json.loads(docker("inspect", name))[0]


def until(what, look):
    """The first true value of `look`, for the states that nothing announces."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (seen := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return seen
