"""The two halves of a workflow, on either side of the engine. Each has a host of its own.

The first pauses at a built-in measure, which the worker applies. Another host then goes on.
"""

from __future__ import annotations

import json
import shutil
from functools import partial
from typing import Callable

import openstudio

from .. import models
from ..protocol import OUT, WORK, Json, Refusal, strict_json
from . import output_requests, script
from .dropped_names import load_whole_idf
from .named_files import StagedFiles, copy, stamp
from .steps import GENERATED, Steps, echo_messages

PAUSED_OSM, PAUSED_IDF = "paused.osm", "paused.idf"


class Pause(Exception):
    """The workflow has come to a built-in step."""


def prepare(parameters: Json) -> Json:
    """Run the model and EnergyPlus measures, and leave `in.osm`, `in.idf` and `in.epw`."""
    steps = Steps(parameters)
    if "applied" not in parameters:
        steps.workflow.start()
    reply: Json = {"errors": []}

    def work() -> None:
        is_translated = (WORK / PAUSED_IDF).exists()
        if "applied" in parameters:
            open_paused(steps)
        else:
            open_seed(steps)
        staged = StagedFiles()
        try:
            if not is_translated:
                change_model(steps, parameters)
                if not steps.runner.halted():
                    reply["errors"] = translate(steps)
            each_step(steps, parameters, "EnergyPlusMeasure", partial(take, steps, parameters))
            if steps.runner.halted():
                return
            finish_idf(steps, parameters)
        except Pause as pause:
            reply["paused_at"] = pause.args[0]
        staged.keep_changed()

    return {**conclude(steps, work), **reply}


def change_model(steps: Steps, parameters: Json) -> None:
    """Run the model measures, and keep the model and the weather that they leave."""
    if steps.model is None:
        return
    weather = stamp(steps.weather)
    try:
        each_step(steps, parameters, "ModelMeasure", partial(take, steps, parameters))
        ask_reports(steps, parameters, "modelOutputRequests")
        models.save_portable(steps.model, OUT / "in.osm")
    finally:
        if steps.weather and stamp(steps.weather) != weather and not steps.runner.halted():
            copy(steps.weather, OUT / "changed_weather" / steps.weather.name)


def take(steps: Steps, parameters: Json, index: int) -> None:
    """Run a script, record what the worker has applied, or pause for it to do so."""
    applied = parameters.get("applied", {"from": 0, "results": []})
    place = index - applied["from"]
    if place < len(applied["results"]):
        steps.record(index, applied["results"][place])
    elif index in (step[0] for step in parameters["built_in"]) and not steps.is_skipped(index):
        if steps.workspace is None:
            models.save_portable(steps.model, OUT / PAUSED_OSM)
        else:
            models.save_portable(steps.workspace, OUT / PAUSED_IDF)
        raise Pause(index)
    else:
        steps.load_and_run(index)


def report(parameters: Json) -> Json:
    """Run the reporting measures on the engine's results, which are in `run/`."""
    steps = Steps(parameters)

    def work() -> None:
        open_results(steps)
        each_step(steps, parameters, "ReportingMeasure", steps.load_and_run)

    return conclude(steps, work)


def each_step(steps: Steps, parameters: Json, kind: str, run: Callable[[int], None]) -> None:
    """Take the steps of one type in turn, until one halts the workflow."""
    first = parameters["applied"]["from"] if "applied" in parameters else 0
    for index, own in enumerate(parameters["types"]):
        if own == kind and index >= first and not steps.runner.halted():
            title = f"Step {index + 1}, {steps.name(index)}"
            print(title)
            try:
                run(index)
            except Refusal as refusal:
                raise Refusal(f"{title}, failed: {refusal}") from None


def open_seed(steps: Steps) -> None:
    """Load the seed. The workflow's weather file replaces the model's."""
    seed, weather = steps.osw.get("seed_file"), steps.osw.get("weather_file")
    steps.weather = WORK / weather if weather else None
    if seed and seed.endswith(".idf"):
        steps.workspace = load_whole_idf(WORK / seed)
        return
    model = models.load_open_model(WORK / seed) if seed else models.empty()
    if not seed:
        openstudio.model.initializeModelObjects(model)
    if steps.weather:
        models.set_weather(model, steps.weather)
    steps.use_model(model)


def open_paused(steps: Steps) -> None:
    """Load the model as the built-in steps have left it."""
    if (WORK / PAUSED_IDF).exists():
        open_results(steps)
        steps.workspace = load_whole_idf(WORK / PAUSED_IDF)
        return
    steps.use_model(models.load_open_model(WORK / PAUSED_OSM))
    if steps.weather:
        models.set_weather(steps.model, steps.weather)


def open_results(steps: Steps) -> None:
    """Give the runner what a finished simulation has."""
    osm, idf, weather = (OUT / f"in.{extension}" for extension in ("osm", "idf", "epw"))
    steps.use_model(models.load_open_model(osm) if osm.exists() else models.empty())
    steps.weather = weather if weather.exists() else None
    if idf.exists():
        steps.runner.setLastEnergyPlusWorkspacePath(openstudio.path(str(idf)))


def translate(steps: Steps) -> list[str]:
    """Make the IDF, and return the translator's errors."""
    if steps.weather:
        shutil.copyfile(steps.weather, OUT / "in.epw")
    if steps.model is None:
        return []
    if steps.named_weather() and not steps.weather:
        raise Refusal(
            f"The model's weather file {steps.named_weather()!r} was not found. Put it in the "
            "workflow's files folder, or pass epw_path."
        )
    translator, options = openstudio.energyplus.ForwardTranslator(), steps.workflow.runOptions()
    if options.is_initialized():
        translator.setForwardTranslatorOptions(options.get().forwardTranslatorOptions())
    steps.workspace = models.to_workspace(translator, steps.model)
    return models.messages(translator.errors())


def ask_reports(steps: Steps, parameters: Json, method: str) -> None:
    """Let each reporting measure request what it will read."""

    def ask(index: int) -> None:
        if steps.is_skipped(index):
            return
        with script.load(steps.folder(index)) as measure:
            given = steps.enter(index, measure)
            if method == "modelOutputRequests":
                measure.call(method, steps.model, steps.runner, given)
            else:
                output_requests.add(steps.workspace, measure.call(method, steps.runner, given))

    each_step(steps, parameters, "ReportingMeasure", ask)


def finish_idf(steps: Steps, parameters: Json) -> None:
    """Add the requested outputs and the usual ones."""
    options = steps.workflow.runOptions()
    preprocesses = not (options.is_initialized() and options.get().skipEnergyPlusPreprocess())
    if preprocesses:
        models.save_portable(steps.workspace, OUT / "pre-preprocess.idf")
    ask_reports(steps, parameters, "energyPlusOutputRequests")
    if preprocesses:
        output_requests.add(steps.workspace, output_requests.usual())
    models.save_portable(steps.workspace, OUT / "in.idf")


def conclude(steps: Steps, work: Callable[[], None]) -> Json:
    """Do the work, and whatever its end, write down the steps' results."""
    failure = None
    echo_messages()
    try:
        work()
    except Refusal as refusal:
        failure = str(refusal)
    osw = json.loads(models.portable(steps.workflow.string().encode(errors="replace"), b"run/"))
    attributes: Json = {}
    for index, step in enumerate(osw.get("steps", [])):
        result = step.get("result")
        if result:
            own_class = result.get("measure_class_name", step["measure_dir_name"])
            values = {value["name"]: value["value"] for value in result.get("step_values") or []}
            applicable = result["step_result"] not in ("NA", "Skip")
            name = step.get("name", own_class)
            if result["step_result"] != "Skip" or name not in attributes:
                attributes[name] = {**values, "applicable": applicable}
            keep_reports(f"{index:03}_{step['measure_dir_name']}", own_class)
    files = {"out.osw": osw, "measure_attributes.json": attributes, "results.json": attributes}
    for name, contents in files.items():
        (OUT / name).write_bytes(strict_json(contents))
    keep_generated_files()
    return {"failure": failure, "halted": osw.get("completed_status")}


def keep_reports(step_folder: str, class_name: str) -> None:
    """Copy a step's reports to `reports/`, under the names that other tools expect."""
    for each in (OUT / step_folder).glob("report*.*"):
        if each.is_file():
            (OUT / "reports").mkdir(exist_ok=True)
            name = f"{openstudio.toUnderscoreCase(class_name)}_{each.name}".replace("/", "_")
            shutil.copyfile(each, OUT / "reports" / name)


def keep_generated_files() -> None:
    """Move them to where the worker collects."""
    for each in [each for each in GENERATED.rglob("*") if each.is_file()]:
        kept = OUT / each.relative_to(WORK)
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(str(each), kept)
