//! The fans and coils inside a unitary system, a zone's unit or a terminal.

use bem_building::patterns::{Patterns, says};
use bem_document::{Format, Object};

use super::{Component, Role, listed, named_in, positions, referrers};

const UNITS: Patterns = Patterns(
    "AirTerminal:* ZoneHVAC:* AirLoopHVAC:Unitary* CoilSystem:* WaterHeater:HeatPump* Dehumidifier:*",
);
const PART_FIELDS: &str = "*coil *coil_name *fan *fan_name heat_exchanger heat_exchanger_name \
     *_evaporative_cooler *_evaporative_cooler_object_name *_air_mixer_name *_air_mixer_object_name \
     tank tank_name";
/// They follow the fan wherever it stands.
const LAST_COILS: Patterns = Patterns("supplemental_* reheat_*");
/// A unit holds a coil system, which holds a coil.
const NESTING: usize = 3;

impl<'a> Component<'a> {
    /// With its parts, and without an outdoor air system's streams.
    pub fn of(object: Object<'a>) -> Self {
        nested(object, NESTING)
    }
}

fn nested(object: Object<'_>, levels: usize) -> Component<'_> {
    let parts = if levels > 0 && UNITS.has(object) { parts_of(object) } else { Vec::new() };
    let parts = parts.into_iter().map(|part| nested(part, levels - 1)).collect();
    Component { object, role: Role::of(object), parts, outdoor_air: None }
}

fn parts_of(unit: Object<'_>) -> Vec<Object<'_>> {
    let draws_through = ["fan_placement", "supply_air_fan_placement", "supply_fan_placement"]
        .iter()
        .any(|field| says(unit, field, "DrawThrough"));
    let heats_first = Patterns("*:FourPipeInduction").has(unit);
    let place = |at: usize, part: Object| match Role::of(part) {
        Role::OutdoorAirSystem | Role::HeatRecovery => 0,
        _ if LAST_COILS.has_field(unit, at) => 5,
        Role::Fan if draws_through => 4,
        Role::Fan => 1,
        Role::HeatingCoil if !heats_first => 3,
        _ => 2,
    };
    let own = positions(unit, PART_FIELDS).filter_map(|at| Some((at, unit.target_at(at)?)));
    let mut placed: Vec<_> = own.map(|(at, part)| (place(at, part), part)).collect();
    let listed = unit.target("outdoor_air_unit_list_name").into_iter();
    placed.extend(listed.flat_map(|list| named_in(list, "component*_name")).map(|part| (2, part)));
    placed.sort_by_key(|(place, _)| *place);
    let parts = placed.into_iter().map(|(_, part)| part).collect();
    if unit.document.format() == Format::Osm { parts } else { by_their_nodes(parts) }
}

/// An IDF's nodes can put the parts in another order than the usual one.
fn by_their_nodes(parts: Vec<Object<'_>>) -> Vec<Object<'_>> {
    let mut left: Vec<_> =
        parts.into_iter().map(|part| (part, listed::air_streams(part))).collect();
    let mut ordered = Vec::new();
    while !left.is_empty() {
        let is_fed = |[inlet, _]: &[String; 2]| {
            left.iter()
                .flat_map(|(_, streams)| streams)
                .any(|[_, it]| it.eq_ignore_ascii_case(inlet))
        };
        let first = left.iter().position(|(_, streams)| !streams.first().is_some_and(is_fed));
        ordered.push(left.remove(first.unwrap_or(0)).0);
    }
    ordered
}

/// The outdoor unit of a variable refrigerant flow terminal.
pub fn outdoor_unit_of(terminal: Object<'_>) -> Option<Object<'_>> {
    referrers(terminal, "ModelObjectList ZoneTerminalUnitList")
        .find_map(|list| referrers(list, "AirConditioner:Variable*").next())
}
