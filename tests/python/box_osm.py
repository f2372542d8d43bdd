"""Write box.osm: 100 m2 with ideal loads, and lights of 10 W/m2 on a schedule from a file.

The argument is the SDK's folder. `lighting.csv` must be in the working directory.
"""

import sys

sys.path.insert(0, sys.argv[1])

import openstudio
from openstudio import model as os_model

model = os_model.Model()
model.getTimestep().setNumberOfTimestepsPerHour(1)

corners = [openstudio.Point3d(x, y, 0) for x, y in ((0, 0), (0, 10), (10, 10), (10, 0))]
space = os_model.Space.fromFloorPrint(corners, 3, model).get()
shell = os_model.Construction(model)
shell.insertLayer(0, os_model.StandardOpaqueMaterial(model, "Rough", 0.2, 0.1, 800, 900))
for surface in space.surfaces():
    surface.setConstruction(shell)

zone = os_model.ThermalZone(model)
space.setThermalZone(zone)
zone.setUseIdealAirLoads(True)
thermostat = os_model.ThermostatSetpointDualSetpoint(model)
thermostat.setHeatingSetpointTemperatureSchedule(os_model.ScheduleRuleset(model, 20))
thermostat.setCoolingSetpointTemperatureSchedule(os_model.ScheduleRuleset(model, 25))
zone.setThermostatSetpointDualSetpoint(thermostat)

definition = os_model.LightsDefinition(model)
definition.setWattsperSpaceFloorArea(10)
lights = os_model.Lights(definition)
lights.setSpace(space)
data = os_model.ExternalFile.getExternalFile(model, "lighting.csv").get()
lights.setSchedule(os_model.ScheduleFile(data, 1, 0))

model.save("box.osm", True)
