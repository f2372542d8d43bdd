"""The bare SDK's seconds to give a model ideal air in place of its loops.

Arguments: the SDK's folder, the model, which is loaded before the clock starts.
"""

import os
import sys
import time

sdk, osm = sys.argv[1:]
sys.path.insert(0, sdk)

from openstudio import model as osm_api

model = osm_api.Model.load(osm).get()
began = time.perf_counter()
for loop in (*model.getAirLoopHVACs(), *model.getPlantLoops()):
    loop.remove()
for zone in model.getThermalZones():
    assert zone.setUseIdealAirLoads(True)
print(time.perf_counter() - began, flush=True)
os._exit(0)
