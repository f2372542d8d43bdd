//! A building as it is registered. The store keeps it as the JSON of these types.

use bem_document::{clipped, did_you_mean, reject};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::error::{Error, Result, listed};
use crate::{DEMO, clock};

const MAX_METERS: usize = 1000;
const MAX_FLEXIBLE_LOADS: usize = 200;
const MAX_NAME_BYTES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Building {
    pub id: String,
    pub name: String,
    /// An IANA name, or a fixed offset.
    pub timezone: String,
    pub max_demand_kw: Option<f64>,
    /// The share of demand that must run in an outage, where no meter is marked critical.
    pub critical_fraction: Option<f64>,
    #[serde(default)]
    pub meters: Vec<Meter>,
    #[serde(default)]
    pub flexible_loads: Vec<FlexibleLoad>,
    pub battery: Option<Battery>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Meter {
    pub circuit: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(default)]
    pub kind: Kind,
    #[serde(default)]
    pub fuel: Fuel,
    /// Must run in an outage.
    #[serde(default)]
    pub critical: bool,
    /// Another meter includes it, so totals leave it out.
    #[serde(default)]
    pub submeter: bool,
    /// Negative values are exports.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub net: Option<bool>,
    /// Its counterpart in a simulation, such as InteriorLights:Electricity.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub run_meter: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Consumption,
    Generation,
    // What goes to the grid. Beside it, the consumption meters count what comes from the grid.
    Export,
    // Of the outdoor air.
    Temperature,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fuel {
    #[default]
    Electricity,
    #[serde(alias = "gas")]
    NaturalGas,
    Propane,
    FuelOil,
    DistrictHeating,
    DistrictCooling,
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlexibleLoad {
    pub id: String,
    pub power_kw: f64,
    pub duration_minutes: u32,
    /// From local midnight.
    #[serde(default)]
    pub earliest_start_minute: u32,
    #[serde(default = "whole_day")]
    pub latest_end_minute: u32,
    pub usual_start_minute: u32,
    /// The readings include its usual run.
    #[serde(default)]
    pub metered: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Battery {
    pub capacity_kwh: f64,
    pub max_charge_kw: f64,
    pub max_discharge_kw: f64,
    #[serde(default = "usual_efficiency")]
    pub charge_efficiency: f64,
    #[serde(default = "usual_efficiency")]
    pub discharge_efficiency: f64,
    /// Of the capacity, never drawn.
    #[serde(default)]
    pub reserve_fraction: f64,
    #[serde(default = "full")]
    pub initial_soc_fraction: f64,
}

fn whole_day() -> u32 {
    1440
}

fn usual_efficiency() -> f64 {
    0.95
}

fn full() -> f64 {
    1.0
}

impl Fuel {
    pub const ALL: [Self; 7] = [
        Self::Electricity,
        Self::NaturalGas,
        Self::Propane,
        Self::FuelOil,
        Self::DistrictHeating,
        Self::DistrictCooling,
        Self::Other,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Electricity => "electricity",
            Self::NaturalGas => "natural_gas",
            Self::Propane => "propane",
            Self::FuelOil => "fuel_oil",
            Self::DistrictHeating => "district_heating",
            Self::DistrictCooling => "district_cooling",
            Self::Other => "other",
        }
    }
}

impl Meter {
    pub fn is_net(&self) -> bool {
        self.net == Some(true)
    }

    pub(crate) fn draws_electricity(&self) -> bool {
        (self.kind, self.fuel) == (Kind::Consumption, Fuel::Electricity)
    }

    /// Whether it is part of the building's total of that kind and fuel.
    pub fn counts_as(&self, kind: Kind, fuel: Fuel) -> bool {
        (self.kind, self.fuel, self.submeter) == (kind, fuel, false)
    }
}

impl Building {
    pub fn is_synthetic(&self) -> bool {
        self.id == DEMO
    }

    pub fn zone(&self) -> Result<TimeZone> {
        clock::zone(&self.timezone)
    }

    pub fn meter_id(&self, meter: &Meter) -> String {
        format!("{}:{}", self.id, meter.circuit)
    }

    pub fn total(&self, kind: Kind, fuel: Fuel) -> impl Iterator<Item = &Meter> {
        self.meters.iter().filter(move |meter| meter.counts_as(kind, fuel))
    }

    /// By its circuit, its id or its name, in any case.
    pub fn find_meter(&self, given: &str) -> Option<&Meter> {
        let given = given.trim().to_lowercase();
        let circuit = given.strip_prefix(&format!("{}:", self.id.to_lowercase())).unwrap_or(&given);
        self.meters.iter().find(|it| it.circuit.to_lowercase() == circuit).or_else(|| {
            let mut named = self.meters.iter().filter(|it| it.name.to_lowercase() == given);
            named.next().filter(|_| !given.is_empty() && named.next().is_none())
        })
    }

    pub fn meter(&self, given: &str) -> Result<&Meter> {
        let circuits = || self.meters.iter().map(|meter| &meter.circuit);
        self.find_meter(given).ok_or_else(|| {
            Error::Refused(format!(
                "{} has no meter {:?}.{} Its meters: {}.",
                self.id,
                clipped(given, 80),
                did_you_mean(given, circuits()),
                listed(circuits())
            ))
        })
    }

    /// With the keys of `changes` in place of its own. Meters are merged by circuit, and none goes.
    pub(crate) fn changed(&self, mut changes: Map<String, Value>) -> Result<Self> {
        let mut merged = json!(self);
        changes.retain(|_, value| !value.is_null());
        let mut meters = self.meters.clone();
        let given = changes.remove("meters").unwrap_or_default();
        let given = given.as_array().map_or(&[][..], Vec::as_slice);
        if given.len() > MAX_METERS {
            reject!("A building has at most {MAX_METERS} meters. Register it in parts.");
        }
        for (place, change) in given.iter().enumerate() {
            let circuit = change["circuit"].as_str().unwrap_or_default().trim().to_lowercase();
            let known = meters.iter().position(|it| it.circuit.to_lowercase() == circuit);
            let old = known.map_or(json!({}), |known| json!(meters[known]));
            let meter: Meter = typed(&format!("Meter {}", place + 1), overlaid(old, change))?;
            match known {
                Some(at) => meters[at] = Meter { circuit: meters[at].circuit.clone(), ..meter },
                None => meters.push(Meter { circuit: meter.circuit.trim().into(), ..meter }),
            }
        }
        if let Some(battery) = changes.remove("battery") {
            merged["battery"] = match battery["capacity_kwh"].as_f64() {
                Some(0.0) => Value::Null,
                _ => json!(typed::<Battery>(
                    "battery",
                    overlaid(merged["battery"].take(), &battery)
                )?),
            };
        }
        let mut building: Self = typed("The building", overlaid(merged, &changes.into()))?;
        building.meters = meters;
        building.max_demand_kw.take_if(|limit| *limit == 0.0);
        building.critical_fraction.take_if(|share| *share == 0.0);
        building.check()?;
        Ok(building)
    }

    fn check(&self) -> Result<()> {
        check_id("building_id", &self.id)?;
        if self.timezone.is_empty() {
            reject!("A new building needs its timezone, such as America/Chicago.");
        }
        self.zone()?;
        if self.meters.len() > MAX_METERS || self.flexible_loads.len() > MAX_FLEXIBLE_LOADS {
            reject!(
                "A building has at most {MAX_METERS} meters and {MAX_FLEXIBLE_LOADS} flexible loads. Register it in parts."
            );
        }
        let names = self.meters.iter().flat_map(|meter| [&meter.name, &meter.run_meter]);
        if names.chain([&self.name]).any(|name| name.len() > MAX_NAME_BYTES) {
            reject!("A name has at most {MAX_NAME_BYTES} bytes. Give a shorter one.");
        }
        if self.max_demand_kw.is_some_and(|limit| limit < 0.0) {
            reject!("max_demand_kw must be above 0, or 0 for no limit.");
        }
        if self.critical_fraction.is_some_and(|share| !(0.0..=1.0).contains(&share)) {
            reject!("critical_fraction must be from 0 to 1.");
        }
        for meter in &self.meters {
            check_id("A circuit", &meter.circuit)?;
            if (meter.critical || meter.is_net()) && !meter.draws_electricity() {
                let what = if meter.critical { "critical" } else { "net" };
                reject!("{} cannot be {what}: only electricity consumption can.", meter.circuit);
            }
        }
        for (place, load) in self.flexible_loads.iter().enumerate() {
            load.check()?;
            if self.flexible_loads[..place].iter().any(|other| other.id == load.id) {
                reject!("Two flexible loads are called {}. Give each its own id.", load.id);
            }
        }
        self.battery.as_ref().map_or(Ok(()), Battery::check)
    }
}

impl FlexibleLoad {
    pub fn check(&self) -> Result<()> {
        check_id("A flexible load's id", &self.id)?;
        let Self { id, earliest_start_minute: earliest, latest_end_minute: latest, .. } = self;
        if self.power_kw <= 0.0 || self.duration_minutes == 0 {
            reject!("The load {id} needs a power_kw and a duration_minutes above 0.");
        }
        let usual_end = self.usual_start_minute.saturating_add(self.duration_minutes);
        if *latest > whole_day() || self.usual_start_minute < *earliest || usual_end > *latest {
            reject!(
                "The load {id} usually runs from minute {} to {usual_end}, which must lie in its window ({earliest} to {latest}), and that within 0 to 1440.",
                self.usual_start_minute
            );
        }
        Ok(())
    }
}

impl Battery {
    pub fn check(&self) -> Result<()> {
        if self.capacity_kwh <= 0.0 || self.max_discharge_kw <= 0.0 || self.max_charge_kw < 0.0 {
            reject!(
                "A battery needs a capacity_kwh and a max_discharge_kw above 0, and a max_charge_kw of 0 or more."
            );
        }
        if [self.charge_efficiency, self.discharge_efficiency]
            .iter()
            .any(|it| *it <= 0.0 || *it > 1.0)
        {
            reject!("A battery's efficiencies must be above 0 and at most 1, such as 0.95.");
        }
        if !(0.0..1.0).contains(&self.reserve_fraction)
            || !(self.reserve_fraction..=1.0).contains(&self.initial_soc_fraction)
        {
            reject!(
                "A battery's reserve_fraction must be from 0 to below 1, and its initial_soc_fraction from that to 1."
            );
        }
        Ok(())
    }
}

fn check_id(what: &str, id: &str) -> Result<()> {
    if id.trim().is_empty() || id.len() > 80 || id.contains(|c: char| c == ':' || c.is_control()) {
        reject!("{what} must be 1 to 80 characters without a colon, not {:?}.", clipped(id, 90));
    }
    Ok(())
}

fn overlaid(old: Value, changes: &Value) -> Value {
    let Some(changes) = changes.as_object() else { return changes.clone() };
    let mut merged = if let Value::Object(old) = old { old } else { Map::new() };
    merged.extend(changes.clone().into_iter().filter(|(_, value)| !value.is_null()));
    merged.into()
}

fn typed<T: serde::de::DeserializeOwned>(what: &str, value: Value) -> Result<T> {
    bem_arguments::read(value)
        .map_err(|why| Error::Refused(format!("{what} is not valid: {}", why.0)))
}
