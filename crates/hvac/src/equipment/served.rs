//! What a system serves, and how its zones are sized.

use bem_building::contents::{Calendar, Loads, Room, Totals, outdoor_air_of};
use bem_building::patterns::says;
use bem_document::{Document, Object, ObjectId, Rejected, reject};
use foldhash::HashMap;

use crate::fields;
use crate::layout::sizing_of;
use crate::topology::Builder;

/// The oversizing of G3.1.2.2.
pub const COOLING_SIZING_FACTOR: f64 = 1.15;
pub const HEATING_SIZING_FACTOR: f64 = 1.25;
/// The least share of its flow that a variable terminal lets through (G3.1.3.13).
pub const MINIMUM_FLOW_SHARE: f64 = 0.3;
/// For a zone whose thermostat does not say.
pub const USUAL_SETPOINTS_C: [f64; 2] = [21.0, 24.0];

/// A zone or several. Amounts include the zones' multipliers.
#[derive(Clone, Copy, Debug)]
pub struct Served {
    pub floor_area_m2: f64,
    pub people: f64,
    /// What the spaces ask for, at their design occupancy.
    pub outdoor_air_m3s: f64,
    /// The highest heating setpoint, and the lowest cooling setpoint.
    pub heating_c: f64,
    pub cooling_c: f64,
    /// 1 for a total.
    pub multiplier: f64,
}

impl Served {
    /// One for each of an OSM's zones.
    pub fn zones(model: &Document, zones: &[ObjectId]) -> Vec<Self> {
        let spaces = bem_building::spaces(model);
        let rooms = Loads::new(model).rooms_of(&spaces);
        let volumes: HashMap<_, _> =
            spaces.iter().map(|it| (it.object.id, it.size().volume_m3.unwrap_or(0.0))).collect();
        let mut by_zone = HashMap::<_, Vec<&Room>>::default();
        for room in &rooms {
            let zone = room.object.target("thermal_zone_name").map(|zone| zone.id);
            by_zone.entry(zone).or_default().push(room);
        }
        let mut ranges = HashMap::default();
        let mut setpoint = |zone: Object, mode: &str| {
            let field = format!("{mode}_setpoint_temperature_schedule_name");
            let schedule = zone.target("thermostat_name")?.target(&field)?;
            *ranges.entry(schedule.id).or_insert_with(|| range(schedule))
        };
        let one = |id: &ObjectId| {
            let (zone, own) = (model.object(*id), by_zone.get(&Some(*id)).map_or(&[][..], |it| it));
            let multiplier = zone.number("multiplier").unwrap_or(1.0);
            let sum = |of: &dyn Fn(&Room) -> f64| own.iter().fold(0.0, |sum, it| sum + of(it));
            let people = sum(&people_in) * multiplier;
            let [heating_c, cooling_c] = USUAL_SETPOINTS_C;
            Self {
                floor_area_m2: sum(&|room| room.floor_area_m2) * multiplier,
                people,
                outdoor_air_m3s: sum(&|room| outdoor_air(room, volumes[&room.object.id]))
                    * multiplier,
                // A setpoint that only stands for "never" is no ground for a design.
                heating_c: setpoint(zone, "heating").map_or(heating_c, |it| it[1].max(10.0)),
                cooling_c: setpoint(zone, "cooling").map_or(cooling_c, |it| it[0].min(30.0)),
                multiplier,
            }
        };
        zones.iter().map(one).collect()
    }

    pub fn total(all: &[Self]) -> Self {
        let sum = |of: fn(&Self) -> f64| all.iter().fold(0.0, |sum, it| sum + of(it));
        let [heating_c, cooling_c] = USUAL_SETPOINTS_C;
        Self {
            floor_area_m2: sum(|it| it.floor_area_m2),
            people: sum(|it| it.people),
            outdoor_air_m3s: sum(|it| it.outdoor_air_m3s),
            heating_c: all.iter().map(|it| it.heating_c).reduce(f64::max).unwrap_or(heating_c),
            cooling_c: all.iter().map(|it| it.cooling_c).reduce(f64::min).unwrap_or(cooling_c),
            multiplier: 1.0,
        }
    }

    /// A rule of thumb, until a sizing run gives the real load.
    pub fn heating_w(&self) -> f64 {
        (40.0 * self.floor_area_m2 + 40_000.0 * self.outdoor_air_m3s) / self.multiplier
    }

    /// The same. Like [`Self::heating_w`], it is that of one of a multiplied zone's copies.
    pub fn cooling_w(&self) -> f64 {
        (60.0 * self.floor_area_m2 + 25_000.0 * self.outdoor_air_m3s) / self.multiplier
    }

    /// The same.
    pub fn supply_m3s(&self) -> f64 {
        (0.004 * self.floor_area_m2).max(self.outdoor_air_m3s) / self.multiplier
    }
}

fn people_in(room: &Room) -> f64 {
    Totals::of(room.loads.iter().copied()).people
}

fn outdoor_air(room: &Room, volume_m3: f64) -> f64 {
    let Some(asked) = outdoor_air_of(room.object) else { return 0.0 };
    let rate = |field| asked.number(field).unwrap_or(0.0);
    let changes = rate("outdoor_air_flow_air_changes_per_hour");
    let parts = [
        rate("outdoor_air_flow_per_person") * people_in(room),
        rate("outdoor_air_flow_per_floor_area") * room.floor_area_m2,
        rate("outdoor_air_flow_rate"),
        if changes > 0.0 { changes * volume_m3 / 3600.0 } else { 0.0 },
    ];
    match says(asked, "outdoor_air_method", "Maximum") {
        true => parts.into_iter().fold(0.0, f64::max),
        false => parts.into_iter().sum(),
    }
}

fn range(schedule: Object) -> Option<[f64; 2]> {
    let (least, greatest) = Calendar::of(schedule).ok()?.range();
    (least <= greatest).then_some([least, greatest])
}

/// Sizes a zone's air by these supply temperatures, with the oversizing of Appendix G.
pub fn size_zone(
    b: &mut Builder,
    zone: ObjectId,
    cooling_supply_c: f64,
    heating_supply_c: f64,
) -> Result<(), Rejected> {
    let Some(sizing) = sizing_of(b.object(zone)).map(|it| it.id) else {
        reject!("{} has no Sizing:Zone. Make the zone anew.", b.object(zone));
    };
    // The engine warns of each zone that leaves these to their default.
    for mode in ["cooling", "heating"] {
        let field = format!("design_zone_air_distribution_effectiveness_in_{mode}_mode");
        b.set(sizing, &[(&field, b.object(sizing).number(&field).into())])?;
    }
    b.set(
        sizing,
        fields! {
            zone_cooling_design_supply_air_temperature_input_method: "SupplyAirTemperature",
            zone_cooling_design_supply_air_temperature: cooling_supply_c,
            zone_heating_design_supply_air_temperature_input_method: "SupplyAirTemperature",
            zone_heating_design_supply_air_temperature: heating_supply_c,
            zone_cooling_sizing_factor: COOLING_SIZING_FACTOR,
            zone_heating_sizing_factor: HEATING_SIZING_FACTOR,
            cooling_design_air_flow_method: "DesignDay",
            cooling_minimum_air_flow_per_zone_floor_area: 0.0,
            cooling_minimum_air_flow: 0.0,
            cooling_minimum_air_flow_fraction: MINIMUM_FLOW_SHARE,
            heating_design_air_flow_method: "DesignDay",
        },
    )
}

/// A cooling flow that stands for none, which the engine would not take.
const NO_COOLING_M3S: f64 = 0.00123;

/// Sizes a zone's air for heating alone, whatever its thermostat says of cooling.
pub fn size_zone_for_heating(
    b: &mut Builder,
    zone: ObjectId,
    supply_c: f64,
) -> Result<(), Rejected> {
    size_zone(b, zone, 12.8, supply_c)?;
    let cooling = fields! { cooling_design_air_flow_method: "Flow/Zone", cooling_design_air_flow_rate: NO_COOLING_M3S };
    sizing_of(b.object(zone)).map(|it| it.id).map_or(Ok(()), |sizing| b.set(sizing, cooling))
}

/// Undoes [`size_zone_for_heating`], so that the zone's next system is sized for cooling too.
pub fn size_zone_for_cooling_again(b: &mut Builder, zone: ObjectId) -> Result<(), Rejected> {
    let sizing = sizing_of(b.object(zone));
    let ours =
        sizing.filter(|it| it.number("cooling_design_air_flow_rate") == Some(NO_COOLING_M3S));
    let cooling =
        fields! { cooling_design_air_flow_method: "DesignDay", cooling_design_air_flow_rate: 0.0 };
    ours.map(|it| it.id).map_or(Ok(()), |sizing| b.set(sizing, cooling))
}
