"""Gives every zone of a baseline office one of the SDK's own ten systems.

Arguments: the SDK's folder, the office, the file to write, the system's number. The SDK's air loops
never stop. Here they run while the office is occupied and otherwise cycle, as ours do, so that the
systems are compared and not their hours.
"""

import sys

sdk, office, osm, number = sys.argv[1:]
sys.path.insert(0, sdk)

import openstudio
from openstudio import model as osm_api

model = osm_api.Model.load(office).get()
zones = sorted(model.getThermalZones(), key=lambda zone: zone.nameString())
add_system = getattr(osm_api, f"addSystemType{number}")

if number in ("1", "2"):
    add_system(model, osm_api.ThermalZoneVector(zones))
else:
    people = model.getPeoples()[0].numberofPeopleSchedule().get()
    occupied = people.clone(model).to_ScheduleRuleset().get()
    days = [rule.daySchedule() for rule in occupied.scheduleRules()]
    for day in [*days, occupied.defaultDaySchedule(), occupied.winterDesignDaySchedule()]:
        for time, value in zip(day.times(), day.values(), strict=True):
            day.addValue(time, float(value > 0))
    limits = model.alwaysOnDiscreteSchedule().scheduleTypeLimits().get()
    occupied.setPointer(2, limits.handle())

    is_central = number in ("5", "6", "7", "8")
    for served in [zones] if is_central else [[zone] for zone in zones]:
        loop = add_system(model).to_AirLoopHVAC().get()
        for zone in served:
            loop.addBranchForZone(zone)
        for manager in loop.supplyOutletNode().setpointManagers():
            if manager.to_SetpointManagerSingleZoneReheat().is_initialized():
                manager.to_SetpointManagerSingleZoneReheat().get().setControlZone(served[0])
        if not (
            loop.setAvailabilitySchedule(occupied) and loop.setNightCycleControlType("CycleOnAny")
        ):
            sys.exit("the SDK refused the hours")

model.save(openstudio.toPath(osm), True)
