"""Host the SDK for one request, inside the sandbox.

The argument is the SDK's folder. The host loads it, waits for the name of a request on
stdin, works on the files of its working folder, and leaves `reply.json` there.
"""

import json
import os
import sys
from pathlib import Path

sys.path.insert(0, sys.argv[1])

import openstudio


class ModelError(Exception):
    """The model is at fault."""


def messages(logged: "list[openstudio.LogMessage]") -> "list[str]":
    """Give the distinct texts of log messages, in order."""
    return list(dict.fromkeys(message.logMessage().strip() for message in logged))


def load(name: str) -> "openstudio.model.Model":
    """Load an OSM of any version, and leave it as `in.osm` in the current one."""
    upgrader = openstudio.osversion.VersionTranslator()
    loaded = upgrader.loadModel(openstudio.path(name))
    # `get` on an empty optional would crash the interpreter.
    if not loaded.is_initialized():
        causes = " ".join(messages(upgrader.errors())[:3]) or "it gave no reason"
        raise ModelError(f"The SDK cannot load the model: {causes}")
    model = loaded.get()
    original = upgrader.originalVersion().str()
    if original == openstudio.openStudioVersion():
        os.rename(name, "in.osm")
    else:
        print(f"Upgraded the model from {original} to {openstudio.openStudioVersion()}")
        model.save(openstudio.path("in.osm"), True)
    return model


def translate() -> "list[str]":
    """Turn `seed.osm` into `in.idf`, and return the translator's errors."""
    model = load("seed.osm")
    # External files are looked for in the folders of the model's workflow.
    workflow = openstudio.WorkflowJSON()
    workflow.setOswDir(openstudio.path(os.getcwd()))
    workflow.resetFilePaths()
    for folder in ("files", "."):
        workflow.addFilePath(openstudio.path(os.path.abspath(folder)))
    model.setWorkflowJSON(workflow)
    if os.path.exists("in.epw"):
        # The model's calendar can follow its weather file.
        weather = openstudio.EpwFile.load(openstudio.path("in.epw"))
        if not weather.is_initialized():
            raise ModelError("The SDK cannot read the weather file; the run's log says why.")
        openstudio.model.WeatherFile.setWeatherFile(model, weather.get())

    translator = openstudio.energyplus.ForwardTranslator()
    if not translator.translateModel(model).save(openstudio.path("in.idf"), True):
        raise OSError("in.idf could not be written")
    return messages(translator.errors())


def main() -> None:
    """Serve one request."""
    for kind in ("OpenStudio", "EnergyPlus"):
        openstudio.IddFactory.instance().getIddFile(openstudio.IddFileType(kind))
    handler = {"translate": translate}[sys.stdin.readline().strip()]
    try:
        reply = {"Done": handler()}
    except ModelError as error:
        reply = {"Refused": [str(error)]}
    Path("reply.json").write_text(json.dumps(reply), encoding="ascii")
    # Freeing a large model takes longer than translating it.
    os._exit(0)


main()
