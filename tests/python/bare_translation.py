"""The baseline for an OSM: what any tool on the bare SDK must do before the engine starts.

Arguments: the SDK's folder, the model, the weather, the IDF to write.
"""

import os
import sys

sdk, osm, epw, idf = sys.argv[1:]
sys.path.insert(0, sdk)

import openstudio

model = openstudio.osversion.VersionTranslator().loadModel(osm).get()
openstudio.model.WeatherFile.setWeatherFile(model, openstudio.EpwFile(openstudio.path(epw)))
openstudio.energyplus.ForwardTranslator().translateModel(model).save(idf, True)
os._exit(0)
