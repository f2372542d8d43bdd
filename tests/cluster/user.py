"""A teammate on the official MCP client, who tries again while the service is away."""

import asyncio
import re
import uuid

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CONNECTION_CLOSED

from host import REPOSITORY, docker, until

BOX = (REPOSITORY / "tests/data/box.idf").read_text()
ENGINES = "/var/lib/bem-mcp/engines/v2"
# It comes with the engine.
WEATHER = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3.epw"


def box(watts, slow=False):
    """A model whose result shows which it was. A slow one runs for some seconds."""
    model = BOX.replace("Watts/Area, , 10;", f"Watts/Area, , {watts};")
    return model.replace("Timestep, 1;", "Timestep, 30;") if slow else model


def write_box_osm(image, folder, watts):
    """The like as box.osm and its schedule file, made with an image's own SDK."""
    (folder / "lighting.csv").write_text(f"{watts / 10}\n" * 8760)
    script = (REPOSITORY / "tests/python/box_osm.py").read_text()
    python = ["-i", "--rm", f"-v{folder}:/inputs", "-w/inputs", "--entrypoint=python3", image]
    docker("run", *python, "-", f"{ENGINES}/openstudio-3.11.0", input=script)


def lighting_gj(watts):
    """Of 100 m2, lit all year."""
    return pytest.approx(watts * 100 * 8760 * 3600 / 1e9, abs=0.01)


def lighting_in(breakdown):
    [lighting] = [use for use in breakdown["end_uses"] if use["name"] == "Interior Lighting"]
    return lighting["Electricity"]


class User:
    def __init__(self, name, url, token):
        self.name, self.url, self.token = name, url, token
        self.mode = "auto"
        self.http = {"timeout": 60, "trust_env": False}

    def reply(self, tool, **arguments):
        """None if no reply came."""

        async def call():
            headers = {"Authorization": f"Bearer {self.token}"}
            async with httpx2.AsyncClient(headers=headers, **self.http) as http:
                transport = streamable_http_client(f"{self.url}/mcp", http_client=http)
                async with Client(transport, mode=self.mode) as client:
                    return (await client.call_tool(tool, arguments)).structured_content

        try:
            return asyncio.run(call())
        except Exception as error:
            if not is_lost_connection(error):
                raise
            return None

    def call(self, tool, **arguments):
        reply = self.reply(tool, **arguments)
        assert reply and reply["ok"], reply
        return reply

    def insist(self, tool, **arguments):
        """Calls again for as long as the frontend or Redis is down."""

        def answer():
            reply = self.reply(tool, **arguments)
            if reply is None or "redis" in reply.get("error", "").lower():
                return None
            assert reply["ok"], reply
            return reply

        return until(f"an answer to {tool}", answer)

    def upload(self, model):
        link = self.call("request_upload", filename=f"{uuid.uuid4().hex}.idf")["upload_url"]
        return httpx2.put(link, content=model, **self.http).raise_for_status().json()["path"]

    def submit(self, path, **arguments):
        arguments |= {"model_path": path, "epw_path": WEATHER, "idempotency_key": uuid.uuid4().hex}
        return self.insist("run_simulation", **{"cache": False} | arguments)["run_id"]

    def status(self, run_id, **arguments):
        return self.insist("get_run_status", run_id=run_id, **arguments)["run"]

    def ended(self, run_id):
        def look():
            run = self.status(run_id, wait_seconds=20)
            return run["status"] not in ("queued", "running") and run

        return until(f"the end of {run_id}", look)

    def log(self, run_id):
        return self.insist("get_run_logs", run_id=run_id, tail=10_000)["text"]

    def workers_of(self, run_id):
        """The container of each attempt."""
        return re.findall(r"^Attempt \d+ on ([0-9a-f]{12})-", self.log(run_id), re.MULTILINE)

    def lighting(self, run_id):
        run = self.ended(run_id)
        assert run["status"] == "success", run
        return lighting_in(self.insist("extract_end_use_breakdown", run_id=run_id, units="SI"))

    def simulate(self, watts, **arguments):
        """Runs a box to its end, and checks the result."""
        run_id = self.submit(self.upload(box(watts)), **arguments)
        assert self.lighting(run_id) == lighting_gj(watts)
        return run_id


class HeldRun:
    """A simulation whose engine is stopped in mid-run, so that a fault is sure to find it there."""

    def __init__(self, user, watts):
        self.user, self.watts = user, watts
        self.id = user.submit(user.upload(box(watts, slow=True)))
        self.pid = until("the engine's start", lambda: user.status(self.id)["pid"])
        [self.worker] = user.workers_of(self.id)
        self.signal("STOP")

    def signal(self, name):
        docker("exec", self.worker, "sh", "-c", f"kill -{name} {self.pid}")

    def release(self):
        self.signal("CONT")

    def assert_right(self):
        assert self.user.lighting(self.id) == lighting_gj(self.watts)


def is_lost_connection(error):
    if parts := getattr(error, "exceptions", None):
        return all(map(is_lost_connection, parts))
    return isinstance(error, httpx2.TransportError) or (
        isinstance(error, MCPError) and error.code == CONNECTION_CLOSED
    )
