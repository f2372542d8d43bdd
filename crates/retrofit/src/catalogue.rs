//! Every retrofit, by name.

use std::sync::LazyLock;

use bem_document::same_letters;

use crate::{
    Entry, cleanup, costs, envelope, hvac, ideal_air, loads, photovoltaics, schedules, tariffs,
    thermostats,
};

pub static CATALOGUE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    vec![
        Entry::of::<envelope::insulation::InsulateRoofs>(),
        Entry::of::<envelope::insulation::InsulateWalls>(),
        Entry::of::<envelope::film::AddWindowFilm>(),
        Entry::of::<envelope::windows::ReplaceWindows>(),
        Entry::of::<envelope::windows::ReplaceWindowConstructions>(),
        Entry::of::<loads::air_sealing::SealAirLeaks>(),
        Entry::of::<envelope::adiabatic::SetAdiabaticBoundaries>(),
        Entry::of::<loads::lighting::InstallLedLighting>(),
        Entry::of::<loads::lighting::AddOccupancySensors>(),
        Entry::of::<loads::daylighting::AddDaylightingControls>(),
        Entry::of::<loads::plugs::ReducePlugLoads>(),
        Entry::of::<loads::vehicles::AddEvLoad>(),
        Entry::of::<loads::ventilation::AddZoneVentilation>(),
        Entry::of::<ideal_air::EnableIdealAirLoads>(),
        Entry::of::<thermostats::setback::AddThermostatSetback>(),
        Entry::of::<thermostats::adjust::AdjustThermostatSetpoints>(),
        Entry::of::<thermostats::assign::SetThermostatSchedules>(),
        Entry::of::<thermostats::assign::ReplaceThermostatSchedules>(),
        Entry::of::<schedules::shift::ShiftScheduleTime>(),
        Entry::of::<photovoltaics::AddRooftopPv>(),
        Entry::of::<photovoltaics::AddPvToShading>(),
        Entry::of::<cleanup::CleanUnusedObjects>(),
        Entry::of::<costs::SetLifecycleCostParams>(),
        Entry::of::<costs::AddCostPerFloorArea>(),
        Entry::of::<tariffs::SetUtilityTariffs>(),
        Entry::of::<hvac::outdoor_air::AddEconomizer>(),
        Entry::of::<hvac::outdoor_air::AddDemandControlledVentilation>(),
        Entry::of::<hvac::outdoor_air::AddEnergyRecovery>(),
        Entry::of::<hvac::rooftops::InstallHeatPumpRooftopUnits>(),
        Entry::of::<hvac::boilers::InstallCondensingBoilers>(),
        Entry::of::<hvac::boilers::InstallElectricBoilers>(),
        Entry::of::<hvac::efficiency::UpgradeChillers>(),
        Entry::of::<hvac::efficiency::UpgradeFans>(),
    ]
});

/// By its name in any spelling, such as `InsulateRoofs`.
pub fn find(name: &str) -> Option<&'static Entry> {
    CATALOGUE.iter().find(|entry| same_letters(entry.name, name))
}
