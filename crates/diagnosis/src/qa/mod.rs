//! Whether a run's results and inputs are credible. No check passes on what it did not look at.

mod building_type;
mod curves;
mod efficiency;
mod energy;
mod envelope;
mod loads;
mod prototypes;
mod sizing;
mod systems;

use bem_document::{Document, Rejected, clipped, did_you_mean, reject};
use bem_hvac::layout::Layout;
use bem_results::units::System;
use bem_results::{Sql, SqlError, Summary, Zone};
use bem_standards::{ClimateZone, Code};
use serde::Serialize;

pub use self::building_type::BuildingType;
use crate::Models;
use crate::quantity::Quantity;

/// The source of a limit that no standard gives.
const SCREEN: &str = "a screening limit of bem-mcp";

pub struct Subject<'a> {
    pub sql: &'a Sql,
    /// What the engine ran.
    pub model: &'a Document,
    pub osm: Option<&'a Document>,
    pub code: Code<'a>,
    /// Without it, the one that the model states.
    pub building_type: Option<&'static BuildingType>,
    pub climate_zone: Option<ClimateZone>,
    /// Of the findings' words.
    pub system: System,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pass,
    /// Outside what is usual, which a real building can be.
    Warning,
    /// The results should not be used as they are.
    Fail,
    NotChecked,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["pass", "warning", "fail", "not_checked"][self as usize]
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub title: &'static str,
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub threshold: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
    /// What is at fault, one line for each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Check {
    pub name: &'static str,
    /// Its other name, which is that of a method in the OpenStudio standards.
    long_name: &'static str,
    title: &'static str,
    run: fn(&Audit, &mut Tally) -> Result<(), Unmade>,
}

const fn check(
    [name, long_name, title]: [&'static str; 3],
    run: fn(&Audit, &mut Tally) -> Result<(), Unmade>,
) -> Check {
    Check { name, long_name, title, run }
}

impl Check {
    #[rustfmt::skip]
    pub const ALL: [Self; 13] = [
        check(["eui", "check_eui", "Energy use intensity"], energy::eui),
        check(["end_uses", "check_eui_by_end_use", "End uses"], energy::end_uses),
        check(["unmet_hours", "check_unmet_hours", "Unmet hours"], energy::unmet_hours),
        check(["simultaneous_htg_clg", "check_simultaneous_heating_and_cooling", "Simultaneous heating and cooling"], energy::overlap),
        check(["internal_loads", "check_internal_loads", "Internal loads"], loads::densities),
        check(["schedules", "check_schedules", "Schedules"], loads::schedules),
        check(["envelope", "check_envelope_conductance", "Envelope"], envelope::conductance),
        check(["mech_efficiency", "check_mech_sys_efficiency", "Equipment efficiency"], efficiency::rated),
        check(["part_load_eff", "check_mech_sys_part_load_eff", "Performance curves"], curves::part_load),
        check(["capacity", "check_mech_sys_capacity", "Capacities"], sizing::capacity),
        check(["supply_air_temp", "check_supply_air_and_thermostat_temp_difference", "Supply temperatures"], sizing::temperatures),
        check(["mech_type", "check_mech_sys_type", "System types"], systems::kinds),
        check(["dhw", "check_domestic_hot_water", "Hot water"], efficiency::hot_water),
    ];

    pub fn parse(given: &str) -> Result<Self, Rejected> {
        let is_meant = |name| bem_document::same_letters(name, given);
        let names = Self::ALL.map(|it| it.name);
        match Self::ALL.into_iter().find(|it| is_meant(it.name) || is_meant(it.long_name)) {
            Some(check) => Ok(check),
            None => reject!(
                "Unknown check {:?}.{} Valid checks: {}.",
                clipped(given, 60),
                did_you_mean(given, names),
                names.join(", ")
            ),
        }
    }
}

/// One finding for each check, in their order.
pub fn qaqc(subject: &Subject, checks: &[Check]) -> Vec<Finding> {
    let audit = Audit::new(subject);
    let finding = |check: &Check| {
        let mut tally = Tally::default();
        let made = audit.as_ref().map_err(Unmade::clone).and_then(|it| (check.run)(it, &mut tally));
        tally.gaps.extend(made.err().map(|Unmade(reason)| reason));
        tally.into_finding(check)
    };
    checks.iter().map(finding).collect()
}

/// What all checks read.
struct Audit<'a> {
    sql: &'a Sql,
    model: &'a Document,
    models: Models<'a>,
    code: Code<'a>,
    /// With where it was found.
    building: Option<(&'static BuildingType, &'static str)>,
    climate_zone: Option<ClimateZone>,
    system: System,
    summary: Summary,
    zones: Vec<Zone>,
    layout: Layout<'a>,
}

impl<'a> Audit<'a> {
    fn new(subject: &Subject<'a>) -> Result<Self, Unmade> {
        let &Subject { sql, model, osm, code, building_type, climate_zone, system } = subject;
        let own = osm.unwrap_or(model);
        Ok(Self {
            sql,
            model,
            models: Models { own: Some(own), engine: Some(model) },
            code,
            building: building_type.map(|it| (it, "the call")).or_else(|| BuildingType::of(own)),
            climate_zone,
            system,
            summary: Summary::read(sql)?,
            zones: Zone::read_all(sql)?,
            layout: Layout::new(model),
        })
    }

    fn building(&self) -> Result<&'static BuildingType, Unmade> {
        let advice = || {
            format!("the building type is unknown: give building_type ({})", BuildingType::names())
        };
        self.building.map(|(it, _)| it).ok_or_else(|| Unmade(advice()))
    }

    fn climate_zone(&self) -> Result<ClimateZone, Unmade> {
        self.climate_zone.ok_or("the climate zone is unknown: give climate_zone, such as 5A".into())
    }

    fn quantity(&self, si_unit: &'static str, decimals: usize) -> Quantity {
        Quantity::new("", si_unit, decimals, self.system)
    }

    fn name(&self, engines: &str) -> String {
        self.models.spelling(engines)
    }
}

/// Why a check, or the rest of it, cannot be made. It reads on from "Not checked:".
#[derive(Clone)]
struct Unmade(String);

impl From<&str> for Unmade {
    fn from(reason: &str) -> Self {
        Self(reason.into())
    }
}

impl From<SqlError> for Unmade {
    fn from(error: SqlError) -> Self {
        Self(error.to_string())
    }
}

impl From<Rejected> for Unmade {
    fn from(error: Rejected) -> Self {
        Self(error.to_string().trim_end_matches('.').into())
    }
}

/// What one check has seen so far.
#[derive(Default)]
struct Tally {
    facts: String,
    threshold: String,
    sources: Vec<String>,
    compared: usize,
    faults: Vec<String>,
    is_grave: bool,
    gaps: Vec<String>,
}

impl Tally {
    fn limits(&mut self, threshold: impl Into<String>, source: &str) {
        self.threshold = threshold.into();
        self.cite(source);
    }

    fn cite(&mut self, source: &str) {
        if !source.is_empty() && self.sources.iter().all(|known| known != source) {
            self.sources.push(source.into());
        }
    }

    fn expect(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        self.compared += 1;
        self.faults.extend((!holds).then(fault));
    }

    /// For what no real building has.
    fn require(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        self.is_grave |= !holds;
        self.expect(holds, fault);
    }

    fn leave_out(&mut self, what: impl Into<String>) {
        let what = what.into();
        if self.gaps.len() < 6 && !self.gaps.contains(&what) {
            self.gaps.push(what);
        }
    }

    fn into_finding(mut self, check: &Check) -> Finding {
        let (compared, faults) = (self.compared, self.faults.len());
        let (status, verdict) = match (compared, faults) {
            (0, _) => (Status::NotChecked, String::new()),
            (1, 0) => (Status::Pass, "It is within the limits.".into()),
            (_, 0) => (Status::Pass, format!("All {compared} comparisons are within the limits.")),
            _ => (
                if self.is_grave { Status::Fail } else { Status::Warning },
                format!("Outside the limits: {faults} of {compared}."),
            ),
        };
        if compared == 0 && self.gaps.is_empty() {
            self.gaps.push("the model has nothing that this check reads".into());
        }
        let gaps = match self.gaps.is_empty() {
            true => String::new(),
            false => format!("Not checked: {}.", self.gaps.join("; ")),
        };
        let parts: Vec<_> =
            [self.facts, verdict, gaps].into_iter().filter(|it| !it.is_empty()).collect();
        Finding {
            check: check.name,
            title: check.title,
            status,
            message: parts.join(" "),
            threshold: self.threshold,
            source: self.sources.join("; "),
            items: self.faults,
        }
    }
}

/// The lowest and the highest.
pub(crate) fn extremes(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let pairs = values.into_iter().map(|it| [it; 2]);
    pairs.reduce(|[low, high], [it, _]| [low.min(it), high.max(it)])
}
