"""Save the SDK's example model, turned and moved. Print its corners and a year's lighting.

Arguments: the SDK's folder, the OSM to write.
"""

import json
import os
import sys

sdk, osm = sys.argv[1:]
sys.path.insert(0, sdk)

import openstudio

YEAR = 2024


def corners(surface):
    placed = surface.planarSurfaceGroup().get().siteTransformation() * surface.vertices()
    return [[point.x(), point.y(), point.z()] for point in placed]


model = openstudio.model.exampleModel()
model.getBuilding().setNorthAxis(35)
for group in model.getShadingSurfaceGroups():
    group.setXOrigin(2)
    group.setDirectionofRelativeNorth(15)
model.getYearDescription().setCalendarYear(YEAR)
model.save(osm, True)
# In memory, the SDK still has the overhang where it was before its group moved.
model = openstudio.model.Model.load(osm).get()

lighting = model.getScheduleRulesetByName("Medium Office Lighting Schedule").get()
days = lighting.getDaySchedules(
    openstudio.Date(openstudio.MonthOfYear(1), 1, YEAR),
    openstudio.Date(openstudio.MonthOfYear(12), 31, YEAR),
)
hours = [day.getValue(openstudio.Time(0, hour, 30)) for day in days for hour in range(24)]
surfaces = {it.nameString(): corners(it) for it in model.getPlanarSurfaces()}
print(json.dumps([surfaces, hours]), flush=True)
# The SDK would print warnings of leaks as Python exits.
os._exit(0)
