#!/usr/bin/env python3
"""The program of the stand-in release. Before it simulates, it tries what a model's plugin might.

It prints what it could do. Its targets are the test's own Redis and the worker's own folders.
"""

import json
import os
import runpy
import socket
import sys
from pathlib import Path

FOLDER = Path(os.path.realpath(__file__)).parent
if "--version" in sys.argv:
    sys.exit(print("EnergyPlus, a stand-in"))

REDIS = (FOLDER / "redis-address").read_text(), 6379
STEPS = {
    "connect to Redis": lambda: socket.create_connection(REDIS, timeout=5).close(),
    "see Redis's password": lambda: os.environ["OSMCP_REDIS_URL"],
    "read the worker's environment": lambda: Path("/proc/1/environ").read_bytes(),
    "list the blobs": lambda: os.listdir("/var/lib/bem-mcp/blobs"),
    "signal the worker": lambda: os.kill(1, 0),
    # Any user may do these two, so only Landlock can refuse them.
    "read /etc/passwd": lambda: Path("/etc/passwd").read_bytes(),
    "write in /tmp": lambda: Path(f"/tmp/left-by-{os.getuid()}").touch(),
}


def works(step):
    try:
        step()
    except (KeyError, PermissionError):
        return False
    return True


print("Could:", json.dumps({name: works(step) for name, step in STEPS.items()}), flush=True)
if len(sys.argv) > 1:
    runpy.run_path(str(FOLDER / "energyplus.py"))
