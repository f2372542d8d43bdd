"""Run a measure's own tests."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path

import openstudio

from .. import models
from ..bridge.process import Ruby
from ..guards import NO_COMMAND_LINE, STAND_IN_RAN
from ..protocol import OUT, WORK, Json, Refusal
from . import python_tests, script
from .apply import open_subject, run_alone
from .steps import SQL, Steps

# How a test file learns of the caller's model, arguments and results.
PREFIX = "MEASURE_TEST_"


def test(parameters: Json) -> Json:
    """Give each test as `[outcome, name, message]`.

    One more test runs the measure itself, if it has none or none that heeds what the caller gave.
    """
    folder = WORK / "measures" / parameters["name"]
    suffix = "rb" if script.is_ruby(folder) else "py"
    files = sorted(
        {*folder.glob(f"tests/*_[tT]est.{suffix}"), *folder.glob(f"tests/test_*.{suffix}")}
    )
    model = OUT / "in.osm" if SQL.exists() else models.SEED
    paths = {"MODEL": model, "IDF": models.IDF_SEED, "SQL": SQL, "EPW": OUT / "in.epw"}
    os.environ.update({PREFIX + name: str(path) for name, path in paths.items() if path.exists()})
    steps = Steps(parameters)
    os.environ[PREFIX + "ARGUMENTS"] = json.dumps(steps.osw["steps"][0]["arguments"])
    is_heeded = any(PREFIX.encode() in each.read_bytes() for each in files)

    results: list[list[str]] = []
    with script.load(folder) as measure:
        if measure.measure_type == "ModelMeasure" and models.IDF_SEED.exists():
            raise Refusal("This ModelMeasure changes an OSM. Give one as model_path.")
        if not files or parameters["is_directed"] and not is_heeded:
            results.append(trial(steps, measure))
    for each in files:
        results += run_file(folder, each)
    shutil.rmtree(OUT, ignore_errors=True)
    return {"tests": [[outcome, name, message[:2000]] for outcome, name, message in results]}


def run_file(folder: Path, path: Path) -> list[list[str]]:
    """Run one file's tests."""
    os.chdir(folder)
    try:
        results = (ruby_tests if path.suffix == ".rb" else python_tests.run)(folder, path)
    except Refusal as refusal:
        results = [["error", str(path.relative_to(folder)), str(refusal)]]
    # Many public tests simulate, and would fail with no word of why.
    if STAND_IN_RAN.exists():
        STAND_IN_RAN.unlink()
        for result in results:
            result[2] = f"{result[2]} {NO_COMMAND_LINE}"
    return results


def ruby_tests(folder: Path, path: Path) -> list[list[str]]:
    """Run one file of minitests. Each gets a process, as their constants often collide."""
    ruby = Ruby()
    try:
        return list(ruby.command("run_tests", str(folder), str(path)))
    finally:
        ruby.close()


def trial(steps: Steps, measure: script.Script) -> list[str]:
    """Run the measure on the caller's model, or else on the SDK's example."""
    if measure.measure_type != "ReportingMeasure" and not models.SEED.exists():
        models.save(openstudio.model.exampleModel(), models.SEED)
    if measure.measure_type == "EnergyPlusMeasure" and not models.IDF_SEED.exists():
        translator = openstudio.energyplus.ForwardTranslator()
        model = models.load_open_model(models.SEED)
        models.save(models.to_workspace(translator, model), models.IDF_SEED)
    open_subject(steps, measure)
    errors = run_alone(steps, measure)["errors"]
    return ["failed" if errors else "passed", "the measure runs", " ".join(errors)]
