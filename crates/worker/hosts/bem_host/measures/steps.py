"""Run the steps of `workflow.osw`, as the official command line does.

The working folder is the workflow's root, with `measures/`, `files/` and `run/`.
"""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any, Callable

import openstudio

from .. import models
from ..bridge.values import AnyMeasure
from ..protocol import OUT, WORK, Json, Refusal
from . import arguments, dropped_names, script
from .script import Script

OSW = WORK / "workflow.osw"
GENERATED = WORK / "generated_files"
SQL = OUT / "eplusout.sql"
MESSAGES_KEPT = 200
RETURNED_FALSE = "The measure's `run` returned false, but registered no error."


class Steps:
    """A workflow under way. A step that fails raises `Refusal`, after its result is recorded."""

    def __init__(self, parameters: Json) -> None:
        GENERATED.mkdir(exist_ok=True)
        self.osw: Json = json.loads(OSW.read_bytes())
        for index, name in parameters.get("file_arguments", []):
            given = self.osw["steps"][index]["arguments"]
            given[name] = str(WORK / given[name])
        # Without one, the SDK would log that the folder is no measure.
        for index in range(len(self.osw["steps"])):
            is_built_in = not self.folder(index).exists()
            self.folder(index).mkdir(parents=True, exist_ok=True)
            class_name = self.name(index).title().replace("_", "") if is_built_in else "Measure"
            provide_xml(self.folder(index), class_name, "ModelMeasure")
        loaded = openstudio.WorkflowJSON.load(openstudio.path(str(OSW)))
        if not loaded.is_initialized():
            raise Refusal("The SDK cannot read the workflow; its log says why.")
        self.workflow = loaded.get()
        self.runner = openstudio.measure.OSRunner(self.workflow)
        self.model: Any = None
        self.workspace: Any = None
        self.weather: Path | None = None

    def use_model(self, model: openstudio.model.Model) -> None:
        """Make this the model that the steps change, or report on."""
        self.model = model
        model.setWorkflowJSON(self.workflow.clone())
        self.follow_weather()

    def subject(self) -> openstudio.Workspace:
        """Give the model, or the IDF if there is none."""
        return self.workspace if self.model is None else self.model

    def find(self, name: str) -> Path | None:
        """Look for a file as measures do, and failing that by its last part."""
        for candidate in (name, name.replace("\\", "/").rpartition("/")[2]):
            # A path of the user's computer may exist here too, but cannot be read.
            if os.path.isabs(candidate) and WORK not in Path(candidate).parents:
                continue
            found = self.workflow.findFile(candidate)
            path = Path(str(found.get())).resolve() if found.is_initialized() else WORK
            if WORK in path.parents and path.is_file():
                return path
        return None

    def named_weather(self) -> str | None:
        """Give the weather file that the model names, which a measure may have changed."""
        weather = self.model.weatherFile()
        path = weather.get().path() if weather.is_initialized() else weather
        return str(path.get()) if path.is_initialized() else None

    def follow_weather(self) -> None:
        """Look the model's weather file up again."""
        named = self.named_weather()
        self.weather = self.find(named) if named else self.weather

    def name(self, index: int) -> str:
        """Give a step's `measure_dir_name`."""
        return str(self.osw["steps"][index]["measure_dir_name"])

    def folder(self, index: int) -> Path:
        """Give a step's measure."""
        return WORK / "measures" / self.name(index)

    def working_folder(self, index: int) -> Path:
        """Give the folder that a step runs in."""
        return OUT / f"{index:03}_{self.name(index)}"

    def is_skipped(self, index: int) -> bool:
        """Tell whether a step is marked `__SKIP__`."""
        mark = self.osw["steps"][index].get("arguments", {}).get(arguments.SKIP) or False
        try:
            return arguments.truth(mark)
        except KeyError:
            raise Refusal(f"{arguments.SKIP} takes true or false, not {mark!r:.200}.") from None

    def enter(self, index: int, measure: Script) -> openstudio.measure.OSArgumentMap:
        """Give the runner the latest of everything, and the step its folder and arguments."""
        if self.model is not None:
            self.runner.setLastOpenStudioModel(self.model)
        if self.workspace is not None:
            self.runner.setLastEnergyPlusWorkspace(self.workspace)
        if SQL.exists():
            self.runner.setLastEnergyPlusSqlFilePath(openstudio.path(str(SQL)))
        if self.weather:
            self.runner.setLastEpwFilePath(openstudio.path(str(self.weather)))
        folder = self.working_folder(index)
        folder.mkdir(exist_ok=True)
        os.chdir(folder)
        subject = self.workspace if measure.measure_type == "EnergyPlusMeasure" else self.model
        declared = arguments.declared(measure, models.empty() if subject is None else subject)
        return arguments.with_values(declared, self.osw["steps"][index].get("arguments", {}))

    def run(self, index: int, measure: Script) -> None:
        """Run one measure."""
        subjects = {"ModelMeasure": [self.model], "EnergyPlusMeasure": [self.workspace]}
        try:
            given = self.enter(index, measure)
            subject = subjects.get(measure.measure_type, [])
            watch = dropped_names.Watch() if measure.measure_type == "EnergyPlusMeasure" else None
            returned = measure.call("run", *subject, self.runner, given)
            if watch:
                watch.check(self.workspace)
        except Refusal as refusal:
            self.runner.registerError(str(refusal))
        else:
            if returned is False and not self.runner.result().stepErrors():
                self.runner.registerWarning(RETURNED_FALSE)
        errors = self.conclude(index).stepErrors()
        if errors:
            raise Refusal(" ".join(errors))
        if measure.measure_type == "ModelMeasure":
            self.follow_weather()

    def load_and_run(self, index: int) -> None:
        """Run one step, unless it is to be skipped."""
        if self.is_skipped(index):
            self.conclude(index).setStepResult(openstudio.StepResult("Skip"))
            return
        try:
            loaded = script.load(self.folder(index))
        except Refusal as refusal:
            self.runner.registerError(str(refusal))
            self.conclude(index)
            raise
        with loaded as measure:
            self.run(index, measure)

    def record(self, index: int, messages: Json) -> None:
        """Give a built-in step the result that the worker got."""
        runner = self.runner
        if messages["result"] == "NA":
            runner.registerAsNotApplicable(messages["final_condition"])
        elif messages["result"] == "Success":
            runner.registerInitialCondition(messages["initial_condition"])
            runner.registerFinalCondition(messages["final_condition"])
        kinds = {"info": "Info", "warnings": "Warning", "errors": "Error"}
        for key, kind in kinds.items():
            for message in messages.get(key, []):
                getattr(runner, f"register{kind}")(message)
        errors = self.conclude(index).stepErrors()
        if errors:
            raise Refusal(" ".join(errors))

    def conclude(self, index: int) -> openstudio.WorkflowStepResult:
        """Record the step's result in the workflow, and move on."""
        result, step = self.runner.result(), self.workflow.workflowSteps()[index]
        # It is the base class's `run` that begins a step, and not every measure calls it.
        if not result.startedAt().is_initialized():
            self.runner.prepareForMeasureRun(AnyMeasure())
            result.setStartedAt(openstudio.DateTime.nowUTC())
        self.runner.incrementStep()
        result.setCompletedAt(openstudio.DateTime.nowUTC())
        if result.stepErrors() or not result.stepResult().is_initialized():
            result.setStepResult(
                openstudio.StepResult("Fail" if result.stepErrors() else "Success")
            )
        add_measure_facts(result, self.folder(index))
        step.setResult(result)
        os.chdir(WORK)
        return result

    def result(self, index: int) -> Json:
        """Give a step's result as `apply_measure` does."""
        result = self.workflow.workflowSteps()[index].result().get().toJSON()
        keys = {"info": "step_info", "warnings": "step_warnings", "errors": "step_errors"}
        return {
            "result": result["step_result"],
            "initial_condition": result.get("step_initial_condition"),
            "final_condition": result.get("step_final_condition"),
            **{
                key: [message[:2000] for message in (result.get(own) or [])[:MESSAGES_KEPT]]
                for key, own in keys.items()
            },
            "values": {
                value["name"]: value["value"]
                for value in (result.get("step_values") or [])[:MESSAGES_KEPT]
            },
        }


def provide_xml(folder: Path, class_name: str, measure_type: str) -> None:
    """Give a measure that has no `measure.xml` the one of a new measure."""
    if not (folder / "measure.xml").exists():
        scaffold = Path(tempfile.mkdtemp()) / "measure"
        place, kind = openstudio.path(str(scaffold)), openstudio.MeasureType(measure_type)
        openstudio.BCLMeasure(class_name, class_name, place, "Whole Building", kind, "-", "-")
        shutil.copyfile(scaffold / "measure.xml", folder / "measure.xml")


def add_measure_facts(result: openstudio.WorkflowStepResult, folder: Path) -> None:
    """Copy what `measure.xml` says into a result."""
    loaded = openstudio.BCLMeasure.load(openstudio.path(str(folder)))
    if loaded.is_initialized():
        measure = loaded.get()
        result.setMeasureType(measure.measureType())
        result.setMeasureName(measure.name())
        result.setMeasureId(measure.uid())
        result.setMeasureVersionId(measure.versionId())
        result.setMeasureXmlChecksum(measure.xmlChecksum())
        result.setMeasureClassName(measure.className())
        result.setMeasureDisplayName(measure.displayName())
        result.setMeasureTaxonomy(measure.taxonomyTag())
        if measure.versionModified().is_initialized():
            result.setMeasureVersionModified(measure.versionModified().get())


def echo_messages() -> None:
    """Print what measures register as they do so, for whoever follows the log."""

    def echoing(kind: str, register: Callable[[Any, str], None]) -> Callable[[Any, str], None]:
        def echo(runner: Any, message: str) -> None:
            register(runner, message)
            print(f"{kind}: {message}")

        return echo

    runner = openstudio.measure.OSRunner
    for kind in ("InitialCondition", "Info", "Warning", "Error", "FinalCondition"):
        setattr(runner, f"register{kind}", echoing(kind, getattr(runner, f"register{kind}")))
