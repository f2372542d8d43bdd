//! All that heats and cools one zone of the engine's model, and when it is meant to.

use bem_building::contents::Timetable;
use bem_building::patterns::Patterns;
use bem_document::Object;
use bem_hvac::layout::{AirLoop, Component, Layout, PlantLoop, Role};

use super::Mode;
use crate::models::{name_of, users_of};

pub struct Service<'a, 'l> {
    pub zone: Object<'a>,
    /// With their parts.
    pub in_zone: Vec<&'l Component<'a>>,
    pub air_loops: Vec<&'l AirLoop<'a>>,
    layout: &'l Layout<'a>,
}

impl Mode {
    /// Whether it is what gives the heat, or takes it.
    pub(super) fn is_done_by(self, component: &Component) -> bool {
        let (role, types) = match self {
            Self::Heating => (Role::HeatingCoil, "*Baseboard* *Radiant:* *FourPipeBeam"),
            Self::Cooling => {
                (Role::CoolingCoil, "*CoolingPanel* *LowTemperatureRadiant* *Evaporative* *Beam")
            }
        };
        let does_both = Patterns("*IdealLoads* *UserDefined* *HybridUnitary* *VentilatedSlab");
        component.role == role
            || Patterns(types).has(component.object)
            || does_both.has(component.object)
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Heating { Self::Cooling } else { Self::Heating }
    }

    pub(super) fn word(self) -> &'static str {
        if self == Self::Heating { "heating" } else { "cooling" }
    }
}

impl<'a, 'l> Service<'a, 'l> {
    pub fn of(layout: &'l Layout<'a>, zone: &str) -> Option<Self> {
        let own = layout.zones.iter().find(|it| name_of(it.zone).eq_ignore_ascii_case(zone))?;
        let air_loops = layout
            .air_loops
            .iter()
            .filter(|air| air.demand.iter().any(|it| it.zone.id == own.zone.id));
        let in_zone = own.equipment.iter().flat_map(Component::with_parts).collect();
        Some(Self { zone: own.zone, in_zone, air_loops: air_loops.collect(), layout })
    }

    /// In the zone and on its air loops, without what serves only the other mode.
    pub fn components(&self, mode: Mode) -> Vec<&'l Component<'a>> {
        let central = self
            .air_loops
            .iter()
            .flat_map(|air| air.supply.components())
            .flat_map(Component::with_parts);
        let all = self.in_zone.iter().copied().chain(central);
        all.filter(|it| mode.is_done_by(it) || !mode.other().is_done_by(it)).collect()
    }

    pub fn plants(&self, mode: Mode) -> Vec<&'l PlantLoop<'a>> {
        let coils = self.components(mode).into_iter().filter(|it| mode.is_done_by(it));
        let mut plants: Vec<_> =
            coils.flat_map(|coil| self.layout.plants_of(coil.object.id)).collect();
        plants.dedup_by_key(|it| it.object.id);
        plants
    }

    /// What stands in the zone, in its spaces, or in a list that has it.
    fn held(&self, object_type: &'static str) -> impl Iterator<Item = Object<'a>> {
        let with_holders = |place: Object<'a>| {
            users_of(place)
                .filter(|it| Patterns("ZoneList Space SpaceList").has(*it))
                .chain([place])
        };
        with_holders(self.zone)
            .flat_map(with_holders)
            .flat_map(users_of)
            .filter(move |it| it.is(object_type))
    }

    /// For each hour of a year, whether anyone is in. Always, if it has no people.
    pub fn occupancy(&self) -> Vec<bool> {
        let years: Vec<_> = self
            .held("People")
            .filter_map(|it| hourly(it.target("number_of_people_schedule_name")?))
            .collect();
        (0..8760)
            .map(|hour| years.is_empty() || years.iter().any(|year| year[hour] > 0.0))
            .collect()
    }

    pub fn setpoint_schedule(&self, mode: Mode) -> Option<Object<'a>> {
        let mut setpoints =
            self.held("ZoneControl:Thermostat").flat_map(Object::targets).map(|(_, it)| it);
        setpoints.find_map(|it| {
            let is_single = it.is(&format!("ThermostatSetpoint:Single{mode:?}"));
            let single = it.target("setpoint_temperature_schedule_name").filter(|_| is_single);
            it.target(&format!("{}_setpoint_temperature_schedule_name", mode.word())).or(single)
        })
    }
}

/// The 8,760 values of a year. Schedules are compared with each other, so any year does.
pub fn hourly(schedule: Object) -> Option<Vec<f64>> {
    Some(Timetable::of(schedule, 2023).ok()?.dates.into_iter().flatten().collect())
}
