"""The bare SDK's seconds to build, name and save an office of ten storeys, and then its example.

Arguments: the SDK's folder, one of our baselines, the file to write. The constructions are cloned
from that baseline, which is loaded before the clock starts.
"""

import os
import sys
import time

sdk, library, osm = sys.argv[1:]
sys.path.insert(0, sdk)

import openstudio
from openstudio import model as osm_api

ours = osm_api.Model.load(library).get()
template = ours.getBuilding()
began = time.perf_counter()
model = osm_api.Model()
building = model.getBuilding()
constructions = template.defaultConstructionSet().get().clone(model)
building.setDefaultConstructionSet(constructions.to_DefaultConstructionSet().get())
building.setSpaceType(template.spaceType().get().clone(model).to_SpaceType().get())
heating, cooling = (osm_api.ScheduleRuleset(model, celsius) for celsius in (24, 28))

outer, core = ([(d, d), (d, 50 - d), (100 - d, 50 - d), (100 - d, d)] for d in (0, 3))
plan = [core] + [[outer[i - 1], outer[i], core[i], core[i - 1]] for i in range(4)]
parts = ["Core"] + [f"{side} Perimeter" for side in ("South", "West", "North", "East")]
spaces = osm_api.SpaceVector()
for number in range(10):
    storey = osm_api.BuildingStory(model)
    storey.setName(f"Story {number + 1}")
    for part, corners in zip(parts, plan):
        outline = [openstudio.Point3d(x, y, 4 * number) for x, y in corners]
        space = osm_api.Space.fromFloorPrint(outline, 4, model).get()
        space.setBuildingStory(storey)
        space.setName(f"Story {number + 1} {part} Space")
        zone = osm_api.ThermalZone(model)
        zone.setName(f"Story {number + 1} {part} Thermal Zone")
        space.setThermalZone(zone)
        thermostat = osm_api.ThermostatSetpointDualSetpoint(model)
        thermostat.setHeatingSetpointTemperatureSchedule(heating)
        thermostat.setCoolingSetpointTemperatureSchedule(cooling)
        zone.setThermostatSetpointDualSetpoint(thermostat)
        spaces.append(space)
osm_api.matchSurfaces(spaces)
for surface in model.getSurfaces():
    behind, place = surface.adjacentSurface(), "Exterior"
    if behind.is_initialized():
        place = f"to {behind.get().space().get().nameString()} Interior"
    surface.setName(f"{surface.space().get().nameString()} {place} {surface.surfaceType()}")
assert model.save(osm, True)
seconds = time.perf_counter() - began
assert sum(it.adjacentSurface().is_initialized() for it in model.getSurfaces()) == 250
began = time.perf_counter()
assert osm_api.exampleModel().save(osm, True)
print([seconds, time.perf_counter() - began], flush=True)
os._exit(0)
