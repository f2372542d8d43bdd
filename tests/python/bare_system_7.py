"""The bare SDK's seconds to put every zone of a model on its own system 7.

Arguments: the SDK's folder, the model, which is loaded before the clock starts.
"""

import os
import sys
import time

sdk, osm = sys.argv[1:]
sys.path.insert(0, sdk)

from openstudio import model as osm_api

model = osm_api.Model.load(osm).get()
zones = model.getThermalZones()
began = time.perf_counter()
loop = osm_api.addSystemType7(model).to_AirLoopHVAC().get()
for zone in zones:
    assert loop.addBranchForZone(zone)
print(time.perf_counter() - began, flush=True)
os._exit(0)
