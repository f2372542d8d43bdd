//! A zone's radiant circuit: which surfaces it runs in, and its controls.

use bem_building::geometry::net_area;
use bem_building::surfaces::{Kind, kind, partner, zone_of};
use bem_document::{Object, ObjectId, Rejected, reject, rounded};
use foldhash::{HashMap, HashSet};

use super::surfaces::{self, has_tubes, is_in_a_circuit, surfaces_of, takes_tubes};
use super::{Zone, some_of};
use crate::fields;
use crate::topology::{Builder, PlantLoop, Unit};

/// A valve opens over a range, and is half open at the thermostat's setpoint. A narrow range makes
/// it hunt, so it is as wide as this, where the setpoints leave room.
const THROTTLING_K: [f64; 2] = [1.0, 2.0];
/// The engine stops if the heating and cooling valves could both be open.
const MARGIN_K: f64 = 0.1;
const LEAST_GAP_K: f64 = THROTTLING_K[0] + MARGIN_K;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Face {
    Floor,
    Ceiling,
    Walls,
}

impl Face {
    fn has(self, surface: Object) -> bool {
        match kind(surface) {
            Kind::Floor => self == Self::Floor,
            Kind::Ceiling | Kind::Roof => self == Self::Ceiling,
            _ => self == Self::Walls,
        }
    }

    /// The SDK has no choice for walls, but takes only surfaces that have tubes.
    fn surface_type(self) -> &'static str {
        match self {
            Self::Floor => "Floors",
            Self::Ceiling => "Ceilings",
            Self::Walls => "AllSurfaces",
        }
    }
}

/// Returns the assumption.
pub fn lay_out(b: &mut Builder, face: Face, zones: &[Zone]) -> Result<String, Rejected> {
    for surface in choose(b, face, zones)?.into_iter().flatten() {
        surfaces::lay_tubes(b, surface, face)?;
    }
    Ok(format!(
        "{} They follow the thermostat's schedules, and are throttled to keep the surface 1 K above \
         the dew point. A fan coil in each zone meets only what they leave: recovery from setback, \
         sudden gains and humid mornings. The plants are sized for both.",
        surfaces::describe(face)
    ))
}

/// Each zone's surfaces. The engine lets only one side of a pair have a circuit, so a wall between
/// two of the zones goes to the one that so far has less for its floor area.
fn choose(b: &Builder, face: Face, zones: &[Zone]) -> Result<Vec<Vec<ObjectId>>, Rejected> {
    let numbers: HashMap<_, usize> = zones.iter().map(|it| it.id).zip(0..).collect();
    let (mut offers, mut met) = (Vec::new(), HashSet::default());
    for (at, zone) in zones.iter().enumerate() {
        for surface in surfaces_of(b.object(zone.id)) {
            let other = partner(surface).filter(|other| other.id != surface.id);
            let is_claimed = face.has(surface) || face == Face::Walls && has_tubes(surface);
            if let Some(other) = other.filter(|it| is_claimed && is_in_a_circuit(*it)) {
                if face == Face::Walls && !has_tubes(surface) {
                    continue;
                }
                reject!(
                    "{surface} is the back of {other}, which is radiant already, and the engine \
                     allows one circuit in the two. Give both zones the same radiant_type."
                );
            }
            if face.has(surface) && takes_tubes(surface) && met.insert(surface.id) {
                let rival = other.filter(|it| face.has(*it));
                met.extend(rival.map(|it| it.id));
                let rival = rival.and_then(|it| Some((*numbers.get(&zone_of(it)?.id)?, it)));
                offers.push(((at, surface), rival));
            }
        }
    }
    offers.sort_by_key(|(_, rival)| rival.is_some());
    let (mut chosen, mut shares) = (vec![Vec::new(); zones.len()], vec![0.0; zones.len()]);
    for (own, rival) in offers {
        let (at, surface) = rival.filter(|(at, _)| shares[*at] < shares[own.0]).unwrap_or(own);
        shares[at] += net_area(surface) / zones[at].served.floor_area_m2.max(1.0);
        chosen[at].push(surface.id);
    }
    if let Some(these) =
        some_of(zones.iter().zip(&chosen).filter(|it| it.1.is_empty()).map(|it| it.0))
    {
        reject!(
            "In {these}, no surface can be a radiant {face:?}. One needs a construction of at most \
             {} opaque layers: a C-factor or an air boundary has none. Assign one, or choose \
             another radiant_type.",
            surfaces::MOST_OWN_LAYERS
        );
    }
    Ok(chosen)
}

/// The schedules that the valves follow, for heating and for cooling: the thermostat's, or if those
/// come too close to each other, constants around them.
fn setpoints(b: &mut Builder, zone: &Zone) -> Result<[Option<ObjectId>; 2], Rejected> {
    let own = ["heating", "cooling"].map(|mode| {
        let field = format!("{mode}_setpoint_temperature_schedule_name");
        Some(b.object(zone.id).target("thermostat_name")?.target(&field)?.id)
    });
    let (low, high) = (zone.served.heating_c, zone.served.cooling_c);
    if own.contains(&None) || high - low >= LEAST_GAP_K {
        return Ok(own);
    }
    let mut constant = |offset: f64| {
        let celsius = rounded(f64::midpoint(low, high) + offset, 2);
        b.constant(&format!("Setpoint {celsius} C"), Unit::Temperature, celsius).map(Some)
    };
    Ok([constant(-LEAST_GAP_K / 2.0)?, constant(LEAST_GAP_K / 2.0)?])
}

/// A zone's unit, with its two coils on their plants.
pub fn unit(
    b: &mut Builder,
    name: &str,
    face: Face,
    zone: &Zone,
    [hot, chilled]: [&PlantLoop; 2],
) -> Result<ObjectId, Rejected> {
    let [low, high] = setpoints(b, zone)?;
    let room_k = zone.served.cooling_c - zone.served.heating_c - MARGIN_K;
    let range_k = rounded(room_k, 2).clamp(THROTTLING_K[0], THROTTLING_K[1]);
    // Not a fraction of the load: the engine would then size the fan coil's water for that too.
    let heating = fields! {
        heating_design_capacity_method: "HeatingDesignCapacity",
        heating_design_capacity_per_floor_area: 0.0,
        fraction_of_autosized_heating_design_capacity: 1.0,
        heating_control_throttling_range: range_k,
        heating_control_temperature_schedule_name: low,
    };
    let cooling = fields! {
        cooling_design_capacity_method: "CoolingDesignCapacity",
        cooling_design_capacity_per_floor_area: 0.0,
        fraction_of_autosized_cooling_design_capacity: 1.0,
        cooling_control_throttling_range: range_k,
        cooling_control_temperature_schedule_name: high,
        condensation_control_type: "VariableOff",
    };
    let mut coil = |mode: &str, fields, plant| {
        let kind = format!("Coil:{mode}:LowTemperatureRadiant:VariableFlow");
        let coil = b.make(&kind, &format!("{name} {mode} Coil"), fields)?;
        b.demand_branch(plant, coil).map(|_| coil)
    };
    let unit = fields! {
        low_temp_radiant_variable_flow_heating_coil_name: coil("Heating", heating, hot)?,
        low_temp_radiant_variable_flow_cooling_coil_name: coil("Cooling", cooling, chilled)?,
        radiant_surface_type: face.surface_type(),
        number_of_circuits: "CalculateFromCircuitLength",
    };
    b.make("ZoneHVAC:LowTemperatureRadiant:VariableFlow", name, unit)
}
