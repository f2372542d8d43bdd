//! What a setpoint manager holds its node to.

use bem_building::contents::Year;
use bem_building::patterns::{Patterns, bare_type};
use bem_document::{Document, Format, Object, extremes, number, rounded};
use foldhash::{HashMap, HashSet};

use super::{Node, Step, listed, positions, targets};

const NODE_FIELDS: &str = "setpoint_node_or_nodelist_name plant_loop_supply_outlet_node";
const TEMPERATURES: Patterns = Patterns(
    "*imum_supply_air_temperature *_setpoint_temperature *_temperature_setpoint setpoint_at_*",
);
const MIXED_AIR: Patterns = Patterns("SetpointManager:MixedAir");
const HUMIDITIES: Patterns = Patterns("*_setpoint_humidity_ratio setpoint_at_*");
/// What a manager goes by, where its type says. The first that fits decides.
const BASES: [(&str, &str); 14] = [
    ("*:Scheduled*", "by schedule"),
    ("*:Warmest*", "by the warmest zone"),
    ("*:Coldest", "by the coldest zone"),
    ("*:OutdoorAirReset", "by the outdoor temperature"),
    ("*:OutdoorAirPretreat", "as the mixed air needs"),
    ("*:MixedAir", "less the fan's heat"),
    ("SetpointManager:MultiZone:*Humidity*", "by the zones' humidistats"),
    ("*:MultiZone:*", "by the zones' average load"),
    ("*:SingleZone:*", "as the control zone needs"),
    ("*:FollowGround*", "following the ground"),
    ("*:FollowSystemNode*", "following another node"),
    ("*:SystemNodeReset:*", "by another node"),
    ("*:ReturnTemperature:*", "by the return temperature"),
    ("*:CondenserEnteringReset*", "for the least chiller and tower power"),
];

#[derive(Clone)]
pub struct Setpoint<'a> {
    pub manager: Object<'a>,
    /// Such as `Temperature` or `MinimumHumidityRatio`.
    pub variable: String,
    /// The lowest and the highest value that it can set, where it states them. Those of a
    /// mixed air manager are its reference node's.
    pub range: Option<[f64; 2]>,
}

impl<'a> Setpoint<'a> {
    pub fn of(manager: Object<'a>) -> Self {
        let variable = variable(manager);
        let limits = if variable.contains("Humidity") { HUMIDITIES } else { TEMPERATURES };
        let fields = manager.object_type().into_iter().flat_map(|known| &known.fields);
        let limits = fields.filter(|it| limits.matches(&it.key));
        let values = match Patterns("*:Scheduled*").has(manager) {
            true => targets(manager, "Schedule:*").flat_map(scheduled_values).collect(),
            false => limits.filter_map(|it| manager.number(&it.key)).collect::<Vec<_>>(),
        };
        Self { manager, variable, range: extremes(values) }
    }

    pub fn unit(&self) -> &'static str {
        match &self.variable {
            it if it.contains("Humidity") => "kg/kg",
            it if it.contains("MassFlow") => "kg/s",
            _ => "C",
        }
    }

    /// Its value, if that never changes.
    pub fn fixed(&self) -> Option<f64> {
        self.range
            .filter(|[low, high]| low == high && !MIXED_AIR.has(self.manager))
            .map(|[it, _]| it)
    }

    /// Such as `12.8 C`, or `12.8 to 15.6 C, by the warmest zone`.
    pub fn summary(&self) -> String {
        let decimals = if self.unit() == "C" { 2 } else { 5 };
        let short = |value: f64| rounded(value, decimals);
        if let Some(value) = self.fixed() {
            return format!("{} {}", short(value), self.unit());
        }
        let in_words = |[low, high]: [f64; 2]| match low == high {
            true => format!("{} {}", short(low), self.unit()),
            false => format!("{} to {} {}", short(low), short(high), self.unit()),
        };
        let unknown = MIXED_AIR.has(self.manager).then(|| "the reference node's".into());
        let words: Vec<_> =
            self.range.map(in_words).or(unknown).into_iter().chain(self.basis()).collect();
        words.join(", ")
    }

    fn basis(&self) -> Option<String> {
        let manager = self.manager;
        if Patterns("*:FollowOutdoorAir*").has(manager) {
            let reference =
                manager.get_or_default("reference_temperature_type").unwrap_or_default();
            let bulb = if reference.to_lowercase().contains("dry") { "dry" } else { "wet" };
            let offset = manager.number("offset_temperature_difference").unwrap_or(0.0);
            return Some(format!("the outdoor {bulb} bulb {offset:+.1} K"));
        }
        if let Some(zone) = manager.target("control_zone_name").and_then(Object::name) {
            return Some(format!("as {zone} needs"));
        }
        BASES.iter().find(|(types, _)| Patterns(types).has(manager)).map(|(_, it)| (*it).into())
    }
}

fn variable(manager: Object) -> String {
    let stated = manager
        .position("control_variable")
        .and_then(|at| manager.field_at(at)?.choice(&manager.get_or_default("control_variable")?));
    let implied = match bare_type(manager) {
        it if it.contains("Humidity") && it.contains("Minimum") => "MinimumHumidityRatio",
        it if it.contains("Humidity") => "MaximumHumidityRatio",
        _ => "Temperature",
    };
    stated.unwrap_or(implied).into()
}

pub(crate) fn scheduled_range(schedule: Object) -> Option<[f64; 2]> {
    extremes(scheduled_values(schedule))
}

/// Enough of a schedule's values to give its range; none if they are in a file.
fn scheduled_values(schedule: Object) -> Vec<f64> {
    if let Some((low, high)) = Year::of(schedule).map(|year| year.range()) {
        return vec![low, high];
    }
    let mut met = HashSet::default();
    let weeks = targets(schedule, "Schedule:Week*").filter(|week| met.insert(week.id));
    let days: Vec<_> = weeks.flat_map(|week| targets(week, "Schedule:Day*")).collect();
    let values = |holder| {
        let fields = positions(holder, "field* hourly_value hour_* value*");
        fields.filter_map(move |at| number(&holder.value(at)))
    };
    days.into_iter().chain([schedule]).flat_map(values).collect()
}

/// A model's setpoints, by an OSM node's handle or another node's name, in lower case.
pub(super) struct Setpoints<'a>(HashMap<String, Vec<Setpoint<'a>>>);

impl<'a> Setpoints<'a> {
    pub fn new(model: &'a Document) -> Self {
        let mut all = HashMap::<String, Vec<Setpoint>>::default();
        let mut managers: Vec<_> = Patterns("SetpointManager:*").objects(model).collect();
        managers.sort_by_key(|it| MIXED_AIR.has(*it));
        for manager in managers {
            let mut setpoint = Setpoint::of(manager);
            if MIXED_AIR.has(manager) {
                let nodes = node_keys(manager, "reference_setpoint_node_name");
                let mut held = nodes.iter().filter_map(|it| all.get(it)).flatten();
                setpoint.range = held.find(|it| it.unit() == "C").and_then(|it| it.range);
            }
            for node in node_keys(manager, NODE_FIELDS) {
                all.entry(node).or_default().push(setpoint.clone());
            }
        }
        Self(all)
    }

    pub fn node(&self, name: &str, object: Option<Object<'a>>) -> Step<'a> {
        let key = object.map_or(name.into(), Object::handle).to_ascii_lowercase();
        let setpoints = self.0.get(&key).cloned().unwrap_or_default();
        Step::Node(Node { name: name.into(), object, setpoints })
    }
}

fn node_keys(manager: Object, fields: &'static str) -> Vec<String> {
    let handle = |at| Some(manager.target_at(at)?.handle().to_ascii_lowercase());
    match manager.document.format() {
        Format::Osm => positions(manager, fields).filter_map(handle).collect(),
        Format::Idf | Format::EpJson => listed::nodes_in(manager, fields),
    }
}
