"""Load, upgrade and translate OSM files."""

from __future__ import annotations

from pathlib import Path
from typing import Iterable

import openstudio

from .protocol import OUT, WORK, Json, Refusal

SEED = WORK / "seed.osm"
IDF_SEED = WORK / "seed.idf"
WEATHER = WORK / "in.epw"
WORK_PREFIX = f"{WORK}/"
TARIFF_PARTS = (
    "Tariff",
    "Variable",
    "Qualify",
    "Ratchet",
    "Charge:Simple",
    "Charge:Block",
    "Computation",
)


def messages(logged: Iterable[openstudio.LogMessage]) -> list[str]:
    """Give the distinct texts of log messages, in order."""
    return list(dict.fromkeys(message.logMessage().strip() for message in logged))


def load(path: Path) -> tuple[openstudio.model.Model, Json]:
    """Load an OSM of any version, and tell what upgrading it took."""
    upgrader = openstudio.osversion.VersionTranslator()
    loaded = upgrader.loadModel(openstudio.path(str(path)))
    if not loaded.is_initialized():
        causes = " ".join(messages(upgrader.errors())[:3]) or "it gave no reason"
        raise Refusal(f"The SDK cannot load the model: {causes}")
    original = upgrader.originalVersion().str()
    if original != openstudio.openStudioVersion():
        print(f"Upgraded the model from {original} to {openstudio.openStudioVersion()}")
    warnings = messages([*upgrader.errors(), *upgrader.warnings()])
    return loaded.get(), {"from_version": original, "warnings": warnings}


def load_open_model(path: Path) -> openstudio.model.Model:
    """Load an OSM that is likely of the SDK's version, in half the time that upgrading takes."""
    place = openstudio.path(str(path))
    version = openstudio.IdfFile.loadVersionOnly(place)
    if version.is_initialized() and version.get().str() == openstudio.openStudioVersion():
        objects = openstudio.IdfFile.load(place, openstudio.IddFileType("OpenStudio"))
        if objects.is_initialized():
            model = openstudio.model.Model(objects.get())
            # An invalid object leaves the model empty, and only the upgrader says why.
            if model.numObjects() == objects.get().numObjects():
                return model
    return load(path)[0]


def load_idf(path: Path) -> openstudio.Workspace:
    """Load an IDF of the SDK's EnergyPlus version."""
    loaded = openstudio.Workspace.load(
        openstudio.path(str(path)), openstudio.IddFileType("EnergyPlus")
    )
    if not loaded.is_initialized():
        raise Refusal("The SDK cannot load the IDF. validate_model shows what is wrong with it.")
    return loaded.get()


def empty(is_idf: bool = False) -> openstudio.Workspace:
    """Make a model or an IDF with nothing in it."""
    if is_idf:
        return openstudio.Workspace(
            openstudio.StrictnessLevel("Draft"), openstudio.IddFileType("EnergyPlus")
        )
    return openstudio.model.Model()


def save(document: openstudio.Workspace, path: Path) -> None:
    """Write a model or an IDF."""
    if not document.save(openstudio.path(str(path)), True):
        raise OSError(f"{path.name} could not be written")


def portable(text: bytes, out: bytes = b"") -> bytes:
    """Make the paths of this sandbox relative, with `out` for the folder of its outputs."""
    return text.replace(bytes(OUT) + b"/", out).replace(WORK_PREFIX.encode(), b"")


def save_portable(document: openstudio.Workspace, path: Path) -> None:
    """Write a model or an IDF, whose external files the SDK names by their full paths."""
    save(document, path)
    path.write_bytes(portable(path.read_bytes()))


def look_for_files_in(model: openstudio.model.Model, folders: Iterable[Path]) -> None:
    """Say where a model's external files are. Those that the SDK makes go in the first folder."""
    workflow = openstudio.WorkflowJSON()
    workflow.setOswDir(openstudio.path(str(WORK)))
    workflow.resetFilePaths()
    for folder in folders:
        workflow.addFilePath(openstudio.path(str(folder)))
    model.setWorkflowJSON(workflow)


def set_weather(model: openstudio.model.Model, path: Path) -> None:
    """Give a model its weather file, which its calendar can follow."""
    weather = openstudio.EpwFile.load(openstudio.path(str(path)))
    if not weather.is_initialized():
        raise Refusal("The SDK cannot read the weather file; the run's log says why.")
    openstudio.model.WeatherFile.setWeatherFile(model, weather.get())


def example(_: Json) -> Json:
    """Leave the SDK's example model as `in.osm`."""
    save(openstudio.model.exampleModel(), OUT / "in.osm")
    return {}


def upgrade(_: Json) -> Json:
    """Turn `seed.osm` into `in.osm`, of the SDK's version."""
    model, upgraded = load(SEED)
    save(model, OUT / "in.osm")
    return upgraded


def translate(_: Json) -> Json:
    """Turn `seed.osm` into `in.osm` and `in.idf`."""
    model, upgraded = load(SEED)
    if upgraded["from_version"] == openstudio.openStudioVersion():
        SEED.rename(OUT / "in.osm")
    else:
        save(model, OUT / "in.osm")
    look_for_files_in(model, [OUT, WORK / "files", WORK])
    if WEATHER.exists():
        set_weather(model, WEATHER)

    translator = openstudio.energyplus.ForwardTranslator()
    save_portable(to_workspace(translator, model), OUT / "in.idf")
    return {"errors": messages(translator.errors()), "warnings": messages(translator.warnings())}


def to_workspace(
    translator: openstudio.energyplus.ForwardTranslator, model: openstudio.model.Model
) -> openstudio.Workspace:
    """Translate a model with its tariffs, which the SDK can hold but leaves out."""
    workspace = translator.translateModel(model)
    for kind in TARIFF_PARTS:
        parts = model.getObjectsByType(openstudio.IddObjectType(f"OS:UtilityCost:{kind}"))
        for part in sorted(parts, key=lambda part: part.nameString()):
            copy = openstudio.IdfObject(openstudio.IddObjectType(f"UtilityCost:{kind}"))
            # But for the handle, the fields are the engine's. A link reads as its target's name.
            for index in range(1, part.numFields()):
                copy.setString(index - 1, part.getString(index).value_or(""))
            workspace.addObject(copy)
    return workspace
