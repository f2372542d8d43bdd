"""Write zoo.osm: one of each kind of equipment that has properties, named after its class, on loops
of every shape. It is for reading, and was not made to be simulated.

Argument: the SDK's folder.
"""

import os
import sys

sys.path.insert(0, sys.argv[1])

import openstudio
from openstudio import model as m

model = m.Model()
always = model.alwaysOnDiscreteSchedule()
taken = set()
# Without one, the sizing objects are not translated.
m.DesignDay(model)


def make(kind, *arguments):
    """The first of a class has its name."""
    thing = getattr(m, kind)(model, *arguments)
    if kind not in taken:
        thing.setName(kind)
        taken.add(kind)
    return thing


def temperature(value):
    schedule = m.ScheduleConstant(model)
    schedule.setName(f"{value} C")
    schedule.setValue(value)
    return schedule


def zone(name, is_served=True):
    thermal_zone, x = m.ThermalZone(model), 6 * len(model.getSpaces())
    thermal_zone.setName(name)
    corners = [openstudio.Point3d(*it, 0) for it in ((x, 0), (x, 5), (x + 5, 5), (x + 5, 0))]
    m.Space.fromFloorPrint(corners, 3, model).get().setThermalZone(thermal_zone)
    if is_served:
        thermostat = m.ThermostatSetpointDualSetpoint(model)
        thermostat.setHeatingSchedule(heating_setpoint)
        thermostat.setCoolingSchedule(cooling_setpoint)
        thermal_zone.setThermostatSetpointDualSetpoint(thermostat)
    return thermal_zone


def done(succeeded):
    assert succeeded


def plant(name, pump, manager, sources):
    loop = m.PlantLoop(model)
    loop.setName(name)
    done(make(pump).addToNode(loop.supplyInletNode()))
    for source in sources.split():
        done(loop.addSupplyBranchForComponent(make(source)))
    done(manager.addToNode(loop.supplyOutletNode()))
    return loop


def on(loop, load):
    done(loop.addDemandBranchForComponent(load))
    return load


def air_loop(name, components, manager, is_dual=False):
    loop = m.AirLoopHVAC(model, is_dual)
    loop.setName(name)
    for component in components:
        done(component.addToNode(loop.supplyOutletNode()))
    done(manager.addToNode(loop.supplyOutletNode()))
    return loop


def outdoor_air():
    return make("AirLoopHVACOutdoorAirSystem", make("ControllerOutdoorAir"))


def hot_coil():
    return on(hot, make("CoilHeatingWater"))


def cold_coil():
    return on(chilled, make("CoilCoolingWater"))


def electric():
    return make("CoilHeatingElectric")


heating_setpoint, cooling_setpoint = temperature(20), temperature(25)
hot = plant(
    "Hot",
    "PumpVariableSpeed",
    make("SetpointManagerOutdoorAirReset"),
    "BoilerHotWater DistrictHeatingWater WaterHeaterMixed HeatPumpPlantLoopEIRHeating "
    "HeatPumpWaterToWaterEquationFitHeating",
)
chilled = plant(
    "Chilled",
    "PumpConstantSpeed",
    make("SetpointManagerScheduled", temperature(6.7)),
    "ChillerElectricEIR ChillerElectricReformulatedEIR DistrictCooling HeatExchangerFluidToFluid",
)
condenser = plant(
    "Condenser",
    "HeaderedPumpsVariableSpeed",
    make("SetpointManagerFollowOutdoorAirTemperature"),
    "CoolingTowerSingleSpeed CoolingTowerTwoSpeed CoolingTowerVariableSpeed",
)
for kind in (
    "ChillerElectricEIR",
    "ChillerElectricReformulatedEIR",
    "HeatExchangerFluidToFluid",
    "HeatPumpWaterToWaterEquationFitHeating",
):
    on(condenser, getattr(model, f"get{kind}s")()[0])
chiller_inlet = model.getChillerElectricEIRs()[0].supplyInletModelObject().get().to_Node().get()
done(make("PumpConstantSpeed").addToNode(chiller_inlet))
band = make("SetpointManagerScheduledDualSetpoint")
band.setLowSetpointSchedule(temperature(10))
band.setHighSetpointSchedule(temperature(30))
source = plant("Source", "PumpVariableSpeed", band, "BoilerHotWater")

# Heat recovery and a preheat coil in the outdoor air, plenums, and terminals with parts.
outdoors = outdoor_air()
vav = air_loop(
    "VAV",
    [outdoors, cold_coil(), make("CoilCoolingDXTwoSpeed"), hot_coil(), make("FanVariableVolume")],
    make("SetpointManagerWarmest"),
)
for component in (make("HeatExchangerAirToAirSensibleAndLatent"), electric()):
    done(component.addToNode(outdoors.outboardOANode().get()))
done(make("FanSystemModel").addToNode(outdoors.outboardReliefNode().get()))
terminals = [
    make("AirTerminalSingleDuctVAVReheat", always, hot_coil()),
    make("AirTerminalSingleDuctVAVNoReheat", always),
    make("AirTerminalSingleDuctParallelPIUReheat", always, make("FanConstantVolume"), electric()),
    make("AirTerminalSingleDuctSeriesPIUReheat", make("FanConstantVolume"), hot_coil()),
]
served = [zone(f"VAV {number}") for number in range(1, 5)]
for terminal, thermal_zone in zip(terminals, served):
    done(vav.addBranchForZone(thermal_zone, terminal))
below, above = zone("Floor Void", False), zone("Ceiling Void", False)
done(served[0].setSupplyPlenum(below) and served[1].setSupplyPlenum(below))
done(served[1].setReturnPlenum(above) and served[2].setReturnPlenum(above))

unitary = make("AirLoopHVACUnitarySystem")
unitary.setSupplyFan(make("FanOnOff"))
unitary.setFanPlacement("DrawThrough")
unitary.setCoolingCoil(make("CoilCoolingDXSingleSpeed"))
unitary.setHeatingCoil(make("CoilHeatingDXSingleSpeed"))
unitary.setSupplementalHeatingCoil(make("CoilHeatingGas"))
shop = zone("Shop")
unitary.setControllingZoneorThermostatLocation(shop)
reheat = make("SetpointManagerSingleZoneReheat")
rooftop = air_loop("Rooftop", [outdoor_air(), unitary], reheat)
done(rooftop.addBranchForZone(shop, make("AirTerminalSingleDuctConstantVolumeNoReheat", always)))
reheat.setControlZone(shop)

dual = air_loop("Dual", [], make("SetpointManagerColdest"), True)
done(make("FanVariableVolume").addToNode(dual.supplyInletNode()))
for coil, deck in zip((hot_coil(), cold_coil()), dual.supplyOutletNodes()):
    done(coil.addToNode(deck))
for name in ("Dual 1", "Dual 2"):
    done(dual.addBranchForZone(zone(name), make("AirTerminalDualDuctVAV")))

# Outdoor air into the inlet of a fan coil, and into a zone that another loop serves too.
fresh = air_loop(
    "Fresh",
    [outdoor_air(), make("FanConstantVolume")],
    make("SetpointManagerScheduled", temperature(18)),
)
room, mixer = zone("Room"), make("AirTerminalSingleDuctInletSideMixer")
done(fresh.addBranchForZone(room, mixer))
fan_coil = make("ZoneHVACFourPipeFanCoil", always, make("FanOnOff"), cold_coil(), hot_coil())
done(fan_coil.addToNode(mixer.outletModelObject().get().to_Node().get()))
done(fresh.multiAddBranchForZone(shop, make("AirTerminalSingleDuctConstantVolumeNoReheat", always)))
intake = outdoor_air()
done(electric().addToNode(intake.outboardOANode().get()))
done(make("FanSystemModel").addToNode(intake.outboardOANode().get()))
shared = m.AirLoopHVACDedicatedOutdoorAirSystem(intake)
shared.setName("Shared")
done(shared.addAirLoop(rooftop))

terminal_unit = make("ZoneHVACTerminalUnitVariableRefrigerantFlow")
terminal_unit.coolingCoil().get().setName("CoilCoolingDXVariableRefrigerantFlow")
terminal_unit.heatingCoil().get().setName("CoilHeatingDXVariableRefrigerantFlow")
make("AirConditionerVariableRefrigerantFlow").addTerminal(terminal_unit)
dx_coil = "CoilCoolingDXSingleSpeed"
units = [
    terminal_unit,
    make(
        "ZoneHVACPackagedTerminalAirConditioner",
        always,
        make("FanOnOff"),
        electric(),
        make(dx_coil),
    ),
    make(
        "ZoneHVACWaterToAirHeatPump",
        always,
        make("FanOnOff"),
        on(source, make("CoilHeatingWaterToAirHeatPumpEquationFit")),
        on(source, make("CoilCoolingWaterToAirHeatPumpEquationFit")),
        electric(),
    ),
    make("ZoneHVACUnitHeater", always, make("FanConstantVolume"), electric()),
    make("ZoneHVACBaseboardConvectiveElectric"),
    make("ZoneHVACBaseboardConvectiveWater", always, on(hot, make("CoilHeatingWaterBaseboard"))),
    make("FanZoneExhaust"),
]
for number, unit in enumerate(units, 1):
    done(unit.addToThermalZone(zone(f"Unit {number}")))
done(model.save("zoo.osm", True))
os._exit(0)
