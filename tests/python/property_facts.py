"""Print, as JSON, what the SDK's getters give for our properties.

Arguments: the SDK's folder, and a JSON file: a list of items, each with a `file`, an object's
`name` and the `keys` of its properties. `through` names a getter that leads on to another object.
"""

import json
import os
import re
import sys
from functools import lru_cache
from pathlib import Path

sys.path.insert(0, sys.argv[1])

import openstudio

# Any other key is its getter's name, but for letter case, underscores and a unit.
GETTERS = {
    "nominal_capacity_w": "nominalCapacity heatingDesignCapacity",
    "rated_capacity_w": (
        "ratedCapacity ratedTotalCoolingCapacity ratedTotalHeatingCapacity ratedHeatingCapacity"
    ),
    "max_water_flow_rate_m3s": "maximumWaterFlowRate",
    "ua_w_per_k": "uFactorTimesAreaValue heatExchangerUFactorTimesAreaValue",
    "rated_cop": (
        "ratedCOP ratedCoolingCoefficientofPerformance ratedHeatingCoefficientofPerformance"
    ),
    "rated_shr": "ratedSensibleHeatRatio",
    "high_speed_cop": "ratedHighSpeedCOP",
    "low_speed_cop": "ratedLowSpeedCOP",
    "high_speed_capacity_w": "ratedHighSpeedTotalCoolingCapacity",
    "low_speed_capacity_w": "ratedLowSpeedTotalCoolingCapacity",
    "design_air_flow_rate_m3s": "designAirFlowRate highFanSpeedAirFlowRate",
    "pressure_rise_pa": "pressureRise designPressureRise",
    "max_flow_rate_m3s": "maximumFlowRate designMaximumAirFlowRate",
    "min_flow_fraction": "fanPowerMinimumFlowFraction electricPowerMinimumFlowRateFraction",
    "rated_power_w": "ratedPowerConsumption designElectricPowerConsumption",
    "power_per_flow_w_per_m3s": "electricPowerPerUnitFlowRate designElectricPowerPerUnitFlowRate",
    "rated_flow_rate_m3s": "ratedFlowRate totalRatedFlowRate",
    "reference_cop": "referenceCOP referenceCoefficientofPerformance",
    "reference_capacity_w": "referenceCapacity ratedHeatingCapacity",
    "leaving_chw_temp_c": "referenceLeavingChilledWaterTemperature",
    "fuel_type": "fuelType heaterFuelType",
    "fan_power_w": "fanPoweratDesignAirFlowRate designFanPower highFanSpeedFanPower",
    "design_approach_k": "designApproachTemperature",
    "design_range_k": "designRangeTemperature",
    "design_wet_bulb_c": "designInletAirWetBulbTemperature",
    "thermal_efficiency": "heaterThermalEfficiency",
    "capacity_w": "heaterMaximumCapacity",
    "supply_side_flow_rate_m3s": "loopSupplySideDesignFlowRate",
    "demand_side_flow_rate_m3s": "loopDemandSideDesignFlowRate",
    "sensible_effectiveness_heating": "sensibleEffectivenessat100HeatingAirFlow",
    "latent_effectiveness_heating": "latentEffectivenessat100HeatingAirFlow",
    "sensible_effectiveness_cooling": "sensibleEffectivenessat100CoolingAirFlow",
    "latent_effectiveness_cooling": "latentEffectivenessat100CoolingAirFlow",
    "nominal_air_flow_rate_m3s": "nominalSupplyAirFlowRate",
    "nominal_power_w": "nominalElectricPower",
    "cooling_cop": "grossRatedCoolingCOP",
    "heating_cop": "ratedHeatingCOP",
    "cooling_capacity_w": "grossRatedTotalCoolingCapacity",
    "heating_capacity_w": "grossRatedHeatingCapacity",
    "heat_recovery": "heatPumpWasteHeatRecovery",
    "max_air_flow_rate_m3s": (
        "maximumPrimaryAirFlowRate maximumAirFlowRate maximumSupplyAirFlowRate "
        "maximumDamperAirFlowRate"
    ),
    "min_air_flow_fraction": (
        "constantMinimumAirFlowFraction minimumPrimaryAirFlowFraction zoneMinimumAirFlowFraction"
    ),
    "min_air_flow_rate_m3s": "fixedMinimumAirFlowRate",
    "min_air_flow_method": "zoneMinimumAirFlowInputMethod",
    "max_reheat_air_temp_c": "maximumReheatAirTemperature",
    "max_outdoor_air_flow_rate_m3s": "maximumOutdoorAirFlowRate",
    "cooling_air_flow_rate_m3s": "supplyAirFlowRateDuringCoolingOperation",
    "heating_air_flow_rate_m3s": "supplyAirFlowRateDuringHeatingOperation",
    "cooling_outdoor_air_flow_rate_m3s": "outdoorAirFlowRateDuringCoolingOperation",
    "heating_outdoor_air_flow_rate_m3s": "outdoorAirFlowRateDuringHeatingOperation",
    "no_load_outdoor_air_flow_rate_m3s": "outdoorAirFlowRateWhenNoCoolingorHeatingisNeeded",
    "economizer_control_type": "getEconomizerControlType",
    "lockout_type": "getLockoutType",
    "max_limit_drybulb_temp_c": "getEconomizerMaximumLimitDryBulbTemperature",
    "min_limit_drybulb_temp_c": "getEconomizerMinimumLimitDryBulbTemperature",
    "max_limit_enthalpy_j_per_kg": "getEconomizerMaximumLimitEnthalpy",
    "max_limit_dewpoint_temp_c": "getEconomizerMaximumLimitDewpointTemperature",
    "zone_cooling_design_supply_air_temp_input_method": (
        "zoneCoolingDesignSupplyAirTemperatureInputMethod"
    ),
    "zone_heating_design_supply_air_temp_input_method": (
        "zoneHeatingDesignSupplyAirTemperatureInputMethod"
    ),
    "dedicated_outdoor_air_low_setpoint_temp": "dedicatedOutdoorAirLowSetpointTemperatureforDesign",
    "dedicated_outdoor_air_high_setpoint_temp": (
        "dedicatedOutdoorAirHighSetpointTemperatureforDesign"
    ),
}


@lru_cache(maxsize=None)
def load(file):
    return openstudio.osversion.VersionTranslator().loadModel(file).get()


def read(thing, key):
    if key == "setpoint_c":
        constant = thing.schedule().to_ScheduleConstant()
        return constant.get().value() if "Temperature" in thing.controlVariable() else None
    methods = {name.lower(): getattr(thing, name) for name in dir(thing)}
    plain = re.sub("_(c|w|pa|m3|m3s)$", "", key).replace("_", "")
    getter = next(it for it in GETTERS.get(key, plain).lower().split() if it in methods)
    for ending in ("autosized", "autocalculated"):
        if methods.get(f"is{getter}{ending}", bool)():
            return "Autosize"
    value = methods[getter]()
    if hasattr(value, "is_initialized"):
        # Some classes have no way to ask, and give nothing for what is autosized.
        is_autosized = f"autosized{getter}" in methods and f"is{getter}autosized" not in methods
        value = value.get() if value.is_initialized() else "Autosize" if is_autosized else None
    return value.nameString() if hasattr(value, "nameString") else value


def facts(item):
    thing = load(item["file"]).getModelObjectByName(item["name"]).get()
    kind = thing.iddObject().name().replace("OS:", "").replace(":", "")
    thing = getattr(thing, f"to_{kind}")().get()
    if item["through"]:
        thing = getattr(thing, item["through"])()
    return {key: read(thing, key) for key in item["keys"]}


print(json.dumps([facts(it) for it in json.loads(Path(sys.argv[2]).read_text())]), flush=True)
os._exit(0)
