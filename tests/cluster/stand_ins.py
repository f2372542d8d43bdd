"""Local images in place of those from a registry. They are kept for the next run."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from host import HERE, REPOSITORY, attempt, docker, run

DEBIAN = "bem-stand-in/debian"
MIRRORS = ["CARGO_INDEX_URL", "DEBIAN_MIRROR", "PIP_INDEX_URL"]


def build(binaries):
    """The settings that make a cluster use them, and the mirrors that this host uses."""
    settings = {name: os.environ[name] for name in MIRRORS if name in os.environ}
    settings |= {
        "DEBIAN_IMAGE": debian(),
        "REDIS_IMAGE": stage("redis", HERE),
        "PROMETHEUS_IMAGE": stage("prometheus", HERE),
        # Enough to build on, not to start.
        "GRAFANA_IMAGE": DEBIAN,
    }
    if binaries:
        return settings | {"BINARIES": stage("binaries", binaries), "RUST_IMAGE": DEBIAN}
    toolchain = run("rustc", "--print", "sysroot", cwd=REPOSITORY)
    return settings | {"RUST_IMAGE": stage("rust", toolchain)}


def debian():
    if attempt("docker", "image", "inspect", DEBIAN).returncode != 0:
        bootstrap_debian()
    return DEBIAN


def bootstrap_debian():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")
        mirror = os.environ.get("DEBIAN_MIRROR")
        source = [f"{mirror.rstrip('/')}/debian"] if mirror else []
        run("debootstrap", "--variant=minbase", "bookworm", root, *source)
        # As in the slim image.
        for folder in "doc", "info", "locale", "man":
            shutil.rmtree(root / "usr/share" / folder)
        for folder in "var/cache/apt", "var/lib/apt/lists":
            shutil.rmtree(root / folder)
        # A network that inspects TLS needs the host's own authorities.
        authorities = Path("/usr/local/share/ca-certificates")
        if authorities.is_dir():
            shutil.copytree(authorities, root / authorities.relative_to("/"))
        with subprocess.Popen(["tar", "-cC", root, "."], stdout=subprocess.PIPE) as tar:
            docker("import", "-", DEBIAN, stdin=tar.stdout)


def stage(name, context):
    image = f"bem-stand-in/{name}"
    recipe = ["--file", HERE / "stand-ins.Dockerfile", "--build-arg", f"DEBIAN_IMAGE={DEBIAN}"]
    docker("buildx", "build", *recipe, "--target", name, "--tag", image, context)
    return image
