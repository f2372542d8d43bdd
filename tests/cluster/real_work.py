"""A newcomer's first day, through MCP calls alone, on any server. It takes a few minutes.

python real_work.py -- bem-mcp            a command that serves stdio
python real_work.py --url URL --token T   the URL ends in /mcp; OSMCP_TOKEN can hold the token

Files travel inside the calls, so the server needs no folder in common with this script.
"""

import argparse
import asyncio
import csv
import json
import math
import os
import time
import uuid
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

BOX = (Path(__file__).parent.parent / "data/box.idf").read_text()
# It comes with the engine.
WEATHER = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3.epw"
LONGEST_REPLY_BYTES = 20_000
PATIENCE_SECONDS = 1200
KBTU_PER_KWH = 3.412142

DIM_LIGHTS = """\
for definition in model.getLightsDefinitions():
    old = definition.wattsperSpaceFloorArea()
    definition.setWattsperSpaceFloorArea(old.get() * (1 - percent / 100))
"""
SOUTH_OVERHANGS = """\
model.getSubSurfaces.each do |window|
  next if (OpenStudio.radToDeg(window.azimuth) - 180).abs > 45
  window.addOverhangByProjectionFactor(factor, 0.0)
end
"""


class Host:
    def __init__(self, client):
        self.client = client

    async def reply(self, tool, arguments):
        started = time.monotonic()
        result = await self.client.call_tool(tool, arguments)
        text = result.content[0].text
        size, seconds = len(text.encode()), time.monotonic() - started
        print(f"{size:7} B {seconds:6.2f} s  {tool}{' (refused)' * result.is_error}", flush=True)
        assert size <= LONGEST_REPLY_BYTES, f"{tool} replied with {size} bytes"
        return result.is_error, text

    async def call(self, tool, /, **arguments):
        is_error, text = await self.reply(tool, arguments)
        assert not is_error, f"{tool}: {text}"
        return json.loads(text)

    async def wrong_turn(self, tool, way_out, /, **arguments):
        """A likely mistake, whose refusal must hold each of the words that show the way out."""
        is_error, text = await self.reply(tool, arguments)
        assert is_error and all(words in text for words in way_out), f"{tool}: {text}"

    async def ended(self, look):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (state := await look())["status"] in ("queued", "running"):
            assert time.monotonic() < deadline, state
        return state

    async def simulate(self, **arguments):
        run_id = (await self.call("run_simulation", wait_seconds=0, **arguments))["run_id"]

        async def look():
            return (await self.call("get_run_status", run_id=run_id, wait_seconds=30))["run"]

        return await self.ended(look)

    async def sound_year(self, **arguments):
        run = await self.simulate(annual=True, **arguments)
        assert run["status"] == "success" and run["verdict"]["rating"] == "sound", run
        return run

    async def lighting_density(self):
        building = (await self.call("get_building_info"))["building"]
        return building["lighting_power_per_floor_area_w_m2"]


def saving(comparison, category, fuel):
    [use] = [
        use
        for use in comparison["end_use_deltas"]
        if (use["category"], use["fuel"]) == (category, fuel)
    ]
    return 1 - use["retrofit"] / use["baseline"]


async def make_an_office(host):
    brief = {"building_type": "MediumOffice", "system_type": "VAV"}
    await host.wrong_turn(
        "create_new_building",
        ["floor_area", "num_floors", "total_bldg_floor_area"],
        **brief,
        floor_area=20_000,
        num_floors=2,
    )
    brief |= {"total_bldg_floor_area": 20_000, "num_stories_above_grade": 2}
    await host.wrong_turn("create_new_building", [WEATHER], **brief, weather_file="Chicago")
    office = await host.call("create_new_building", **brief, weather_file=WEATHER)
    assert (office["thermal_zones"], office["air_loops"], office["climate_zone"]) == (10, 2, "5A")
    return office["model"]


async def read_its_year(host):
    run = await host.sound_year(name="VAV")
    summary = await host.call("extract_summary_metrics", run_id=run["run_id"])
    metrics = summary["metrics"]
    assert summary["warnings"] == [], summary
    # The 90.1-2019 prototype of a medium office uses a little over 30 in this climate.
    assert 25 < metrics["eui_kBtu_ft2"] < 50, metrics
    assert metrics["unmet_hours_heating"] + metrics["unmet_hours_cooling"] < 100, metrics
    totals = (await host.call("extract_end_use_breakdown", run_id=run["run_id"]))["totals"]
    assert math.isclose(sum(totals.values()) / 20_000, metrics["eui_kBtu_ft2"], rel_tol=1e-3)

    # The hours add up to the year, though nobody asked for them.
    metered = await host.call("get_energy_summary", run_id=run["run_id"])
    kbtu = metered["consumption_kwh"] * KBTU_PER_KWH
    assert math.isclose(kbtu, sum(totals.values()), rel_tol=1e-3), metered
    await host.call("generate_results_report", run_id=run["run_id"])
    return run["run_id"]


async def try_vrf(host, baseline):
    zones = (await host.call("list_thermal_zones", max_results=0))["thermal_zones"]
    await host.call("add_vrf_system", thermal_zone_names=[zone["name"] for zone in zones])
    await host.call("apply_code_efficiencies")
    run = await host.sound_year(name="VRF")
    prices = {"electricity": "$0.12/kWh", "gas": "$1.10/therm"}
    both = await host.call("compare_runs", run_ids=[baseline, run["run_id"]], prices=prices)
    assert saving(both, "Heating", "Natural Gas") == 1, both
    assert saving(both, "Interior Equipment", "Electricity") == 0, both
    assert -40 < both["delta_eui_pct"] < -5, both
    changes = both["retrofit"]["differences"]["model"]["changes"]
    assert any("VariableRefrigerantFlow" in it["object_type"] for it in changes), changes

    await host.call("undo_change", steps=2)
    assert (await host.sound_year())["cached"], "the undone model is not the one that was run"


async def insulate_the_roof(host, baseline):
    measure = {"measure_dir": "insulate_roofs"}
    await host.wrong_turn("apply_measure", ["r_value_ip"], **measure, arguments={"r_value": 50})
    applied = await host.call("apply_measure", **measure, arguments={"r_value_ip": 50})
    assert applied["applied"], applied
    run = await host.sound_year(name="R-50 roof")
    envelope = await host.call("extract_envelope_summary", run_id=run["run_id"])
    [roof] = [it for it in envelope["by_construction"] if "ROOF" in it["construction"]]
    assert math.isclose(roof["u_factor"], 5.678 / 50, rel_tol=0.02), roof
    both = await host.call("compare_runs", run_ids=[baseline, run["run_id"]])
    assert 0.02 < saving(both, "Heating", "Natural Gas") < 0.15, both
    await host.call("undo_change")


def old_box():
    """Of EnergyPlus 9.2, when a surface had no space, and with a misspelt schedule."""
    changes = {
        "Version, 25.2;": "Version, 9.2;",
        "Shell, Room, ,": "Shell, Room,",
        "Lamps, Room, Lighting,": "Lamps, Room, Ligthing,",
    }
    text = BOX
    for new, old in changes.items():
        assert new in text, new
        text = text.replace(new, old)
    return text


async def mend_an_old_idf(host):
    name = f"old-{uuid.uuid4().hex[:8]}.idf"
    await host.wrong_turn("store_files", ["files[0]", "name"], files=[{"text": old_box()}])
    await host.call("store_files", files=[{"name": name, "text": old_box()}])
    assert (await host.call("load_model", file_path=name))["version"] == "9.2.0"
    assert not (await host.call("validate_model"))["ready_to_simulate"]
    failed = await host.simulate(annual=True, epw_path=WEATHER)
    assert failed["status"] == "failed" and "LIGTHING" in failed["error"].upper(), failed

    diagnosis = await host.call("diagnose_run", run_id=failed["run_id"])
    for step in diagnosis["before_fixes"] + diagnosis["problems"][0]["fix"]["calls"]:
        await host.call(step["tool"], **step["arguments"])
    assert (await host.call("validate_model"))["ready_to_simulate"]
    await host.call("save_model")
    assert (await host.call("load_model", file_path=name))["version"] == "25.2.0"
    run = await host.sound_year(epw_path=WEATHER)
    uses = await host.call("extract_end_use_breakdown", run_id=run["run_id"], units="SI")
    # 10 W/m2 on 100 m2, all year.
    assert math.isclose(uses["totals"]["Electricity"], 31.536, abs_tol=0.01), uses


async def write_a_measure(host, name, language, argument, body, slip, way_out):
    """Writes it with a slip, which its test must explain, and then mends and applies it."""
    await host.call(
        "create_measure",
        name=name,
        description=name.replace("_", " "),
        language=language,
        run_body=body.replace(*slip),
        arguments=[{"type": "Double"} | argument],
    )
    await host.wrong_turn("test_measure", way_out, measure_dir=name)
    await host.call("edit_measure", measure_name=name, run_body=body)
    assert (await host.call("test_measure", measure_dir=name))["passed"] > 0
    await host.call("apply_measure", measure_dir=name)


async def write_measures(host):
    before = await host.lighting_density()
    percent = {"name": "percent", "default_value": 30}
    slip = ("old.get()", "old")
    await write_a_measure(host, "dim_lights", "Python", percent, DIM_LIGHTS, slip, ["get()"])
    assert math.isclose(await host.lighting_density(), 0.7 * before, rel_tol=1e-6)

    factor = {"name": "factor", "default_value": 0.5}
    slip, way_out = ("OverhangBy", "OverhangFrom"), ["addOverhangByProjectionFactor"]
    await write_a_measure(host, "south_overhangs", "Ruby", factor, SOUTH_OVERHANGS, slip, way_out)
    assert (await host.call("get_model_summary"))["summary"]["shading_surfaces"] == 2


async def run_a_study(host):
    await host.call("set_run_period", begin_month=1, begin_day=8, end_month=1, end_day=14)
    steps = [
        {"measure": "insulate_walls", "arguments": {"r_value_ip": "$r"}},
        {"tool": "set_window_to_wall_ratio", "arguments": {"facade": "All", "ratio": "$glass"}},
    ]
    await host.wrong_turn("run_study", ["steps must be a list"], variants=[{"steps": "walls"}])
    parameters = {"r": {"min": 20, "max": 40, "levels": 5}, "glass": [0.2, 0.3, 0.4, 0.5]}
    started = await host.call("run_study", steps=steps, parameters=parameters, period="as_saved")
    study_id = started["study_id"]
    study = await host.ended(lambda: host.call("get_study", study_id=study_id, wait_seconds=30))
    assert study["runs"]["succeeded"] == len(study["rows"]) == 21, study
    assert study["sensitivity"]["ranking"][0]["parameter"] == "glass", study

    path = (await host.call("export_study", study_id=study_id))["path"]
    table = (await host.call("read_file", file_path=path))["text"]
    rows = [row for row in csv.DictReader(table.splitlines()) if row["r"]]
    heating = {(float(row["r"]), float(row["glass"])): float(row["heating_GJ"]) for row in rows}
    assert len(heating) == 20, table
    # In a Chicago January, walls save heat and glass costs it.
    assert all(heating[40, glass] < heating[20, glass] for glass in parameters["glass"]), heating
    assert all(heating[r, 0.2] < heating[r, 0.5] for r in range(20, 41, 5)), heating


async def walk(server):
    async with Client(server) as client:
        host = Host(client)
        office = await make_an_office(host)
        baseline = await read_its_year(host)
        await try_vrf(host, baseline)
        await insulate_the_roof(host, baseline)
        await mend_an_old_idf(host)
        await host.call("open_model", model=office)
        await write_measures(host)
        await run_a_study(host)


def over_stdio(command):
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    asyncio.run(walk(server))


def over_http(url, token):
    async def signed_in():
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with httpx2.AsyncClient(headers=headers, timeout=300, trust_env=False) as http:
            await walk(streamable_http_client(url, http_client=http))

    asyncio.run(signed_in())


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("command", nargs="*")
    parser.add_argument("--url")
    parser.add_argument("--token", default=os.environ.get("OSMCP_TOKEN"))
    asked = parser.parse_args()
    if bool(asked.url) == bool(asked.command):
        parser.error("give either a command or --url")
    if asked.url:
        over_http(asked.url, asked.token)
    else:
        over_stdio(asked.command)
    print("The walk is done, and every check held.")


if __name__ == "__main__":
    main()
