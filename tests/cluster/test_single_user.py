"""The image as one user's server, over `docker run -i`."""

import asyncio
import os
import uuid
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from host import REPOSITORY, attempt, docker
from user import WEATHER, box, lighting_gj, lighting_in, write_box_osm


@pytest.fixture(scope="module")
def image(base_images):
    arguments = [f"--build-arg={name}={value}" for name, value in base_images.items()]
    name = f"bem-test-{uuid.uuid4().hex[:8]}"
    docker("buildx", "build", *arguments, "--tag", name, REPOSITORY)
    yield name
    docker("image", "rm", name)


@pytest.fixture
def desk(image, tmp_path):
    desk = Desk(image, tmp_path)
    yield desk
    attempt("docker", "rm", "--force", desk.container)


class Desk:
    """A user's three folders."""

    def __init__(self, image, folder):
        self.image, self.container = image, f"{image}-{uuid.uuid4().hex[:8]}"
        self.inputs, self.runs, skills = (folder / name for name in ("inputs", "runs", "skills"))
        for path in self.inputs, self.runs, skills:
            path.mkdir()
        self.mounts = [f"-v{self.inputs}:/inputs:ro", f"-v{self.runs}:/runs", f"-v{skills}:/skills"]

    @asynccontextmanager
    async def session(self, *options):
        self.container = f"{self.image}-{uuid.uuid4().hex[:8]}"
        # With no network, nothing can be installed late.
        arguments = ["run", "-i", "--rm", "--name", self.container, "--network=none", *options]
        server = StdioServerParameters(
            command="docker", args=[*arguments, *self.mounts, self.image], env=dict(os.environ)
        )
        async with Client(server) as client:

            async def call(tool, **arguments):
                reply = (await client.call_tool(tool, arguments)).structured_content
                assert reply["ok"], reply
                return reply

            yield call


async def finished(call, run_id):
    run = (await call("get_run_status", run_id=run_id, wait_seconds=200))["run"]
    assert run["status"] == "success", run
    assert run["provenance"]["sandbox"] in ("full", "landlock")
    return lighting_in(await call("extract_end_use_breakdown", run_id=run_id, units="SI"))


@pytest.mark.parametrize("uid", [0, 1000])
def test_an_osm_is_simulated_with_the_engines_that_are_baked_in(desk, uid):
    write_box_osm(desk.image, desk.inputs, watts=5)
    os.chown(desk.runs, uid, uid)

    async def simulate():
        async with desk.session(f"--user={uid}:{uid}") as call:
            model = {"model_path": "/inputs/box.osm", "epw_path": WEATHER, "annual": True}
            return await finished(call, (await call("run_simulation", **model))["run_id"])

    assert asyncio.run(simulate()) == lighting_gj(5)
    [result] = desk.runs.glob("*/run/eplusout.sql")
    assert result.stat().st_uid == uid


def test_a_run_that_ends_with_its_container_is_run_again_by_the_next(desk):
    (desk.inputs / "box.idf").write_text(box(7, slow=True))

    async def simulate():
        async with desk.session() as call:
            run_id = (await call("run_simulation", model_path="box.idf", epw_path=WEATHER))[
                "run_id"
            ]
            while not (await call("get_run_status", run_id=run_id, wait_seconds=0.1))["run"]["pid"]:
                pass
        async with desk.session() as call:
            return await finished(call, run_id), (await call("get_run_logs", run_id=run_id))["text"]

    lighting, log = asyncio.run(simulate())
    assert lighting == lighting_gj(7)
    assert log.count("Attempt ") == 2
