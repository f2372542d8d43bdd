"""Print, as JSON, the loops and zone equipment that the SDK finds in an OSM.

Arguments: the SDK's folder, an OSM of its version.
"""

import json
import os
import sys

sdk, osm = sys.argv[1:]
sys.path.insert(0, sdk)

import openstudio

model = openstudio.osversion.VersionTranslator().loadModel(osm).get()
facts = {}


def kind(thing):
    return thing.iddObject().name()


def names(things):
    """Without nodes, splitters and mixers."""
    return [it.nameString() for it in things if not kind(it).startswith(("OS:Node", "OS:Conn"))]


def note_parts(component):
    parts = [it for it in component.children() if it.to_HVACComponent().is_initialized()]
    if kind(component).startswith(("OS:ZoneHVAC", "OS:AirLoopHVAC:Unitary", "OS:AirTerminal")):
        facts[f"parts of {component.nameString()}"] = sorted(names(parts))


def managers(components):
    nodes = [it.to_Node().get() for it in components if it.to_Node().is_initialized()]
    return sorted(
        f"{manager.nameString()} at {node.nameString()}"
        for node in nodes
        for manager in node.setpointManagers()
    )


def side(loop, inlet, splitter, mixer, outlet):
    """What stands before the splitter, the sorted branches, and what follows the mixer."""
    starts = [it.to_HVACComponent().get() for it in splitter.outletModelObjects()]
    branches = [" > ".join(names(loop.components(start, mixer))) for start in starts]
    before, after = loop.components(inlet, splitter), loop.components(mixer, outlet)
    return names(before) + sorted(f"({it})" for it in branches if it) + names(after)


def plenums(loop, zone):
    """The zone's supply and return plenums, found by going out from the zone."""
    supply = loop.demandComponents(loop.demandInletNode(), zone)
    back = loop.demandComponents(zone, loop.demandOutletNode())
    return names(it for it in supply + back if kind(it).endswith("Plenum"))


facts["air loops"] = sorted(names(model.getAirLoopHVACs()))
for loop in model.getAirLoopHVACs():
    place, supply = f"air loop {loop.nameString()}", list(loop.supplyComponents())
    facts[f"{place}: supply"], facts[f"{place}: count"] = names(supply), len(supply)
    facts[f"{place}: zones"] = sorted(names(loop.thermalZones()))
    for component in supply:
        note_parts(component.to_HVACComponent().get())
    for zone in loop.thermalZones():
        terminals = [it for it in zone.equipment() if kind(it).startswith("OS:AirTerminal")]
        own = [it for it in terminals if loop.demandComponent(it.handle()).is_initialized()]
        facts[f"{place}: way to {zone.nameString()}"] = names(own) + plenums(loop, zone)
    facts[f"{place}: intake"], facts[f"{place}: relief"] = [], []
    if loop.airLoopHVACOutdoorAirSystem().is_initialized():
        system = loop.airLoopHVACOutdoorAirSystem().get()
        facts[f"{place}: intake"] = names(system.oaComponents())
        facts[f"{place}: relief"] = names(system.reliefComponents())
        facts[f"{place}: economizer"] = system.getControllerOutdoorAir().getEconomizerControlType()
        supply += system.components()
    facts[f"{place}: setpoints"] = managers(supply)

facts["plant loops"] = sorted(names(model.getPlantLoops()))
for loop in model.getPlantLoops():
    place = f"plant loop {loop.nameString()}"
    for half in ("supply", "demand"):
        ends = [
            getattr(loop, half + it)() for it in ("InletNode", "Splitter", "Mixer", "OutletNode")
        ]
        facts[f"{place}: {half}"] = side(loop, *ends)
    facts[f"{place}: count"] = [len(loop.supplyComponents()), len(loop.demandComponents())]
    facts[f"{place}: setpoints"] = managers(loop.components())
    sizing = loop.sizingPlant()
    facts[f"{place}: design"] = [
        sizing.loopType(),
        sizing.designLoopExitTemperature(),
        sizing.loopDesignTemperatureDifference(),
    ]

facts["zone equipment"] = []
for zone in model.getThermalZones():
    for unit in zone.equipment():
        note_parts(unit.to_HVACComponent().get())
        if not kind(unit).startswith("OS:AirTerminal"):
            facts["zone equipment"].append(f"{unit.nameString()} in {zone.nameString()}")
facts["zone equipment"].sort()
print(json.dumps(facts), flush=True)
os._exit(0)
