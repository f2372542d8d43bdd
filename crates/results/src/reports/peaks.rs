//! The highest sensible heating and cooling that the zones got in the weather run, and its causes.

use foldhash::HashMap;

use super::{Simulated, Sizing, Zone, ZoneLoad};
use crate::sql::string;
use crate::{Row, Sql, SqlError};

/// Sensible loads above these, in W/m2, are rare outside kitchens and server rooms.
const HIGH_COOLING: f64 = 150.0;
const HIGH_HEATING: f64 = 150.0;
/// A peak so far above the design load is not explained by the usual sizing factors.
const OVER_DESIGN: f64 = 1.25;
const ZONES_NAMED: usize = 3;

/// Positive if it adds to the load. The components of a peak sum to it.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadComponent {
    pub name: String,
    pub watts: f64,
}

/// At the zone's own time of peak. The watts include its multiplier, and its area does not.
#[derive(Clone, Debug, PartialEq)]
pub struct ZonePeak {
    pub zone: String,
    pub watts: f64,
    pub area_m2: f64,
    pub multiplier: f64,
    /// The end of its time step, as `17-JUL-14:00`.
    pub time: String,
    pub components: Vec<LoadComponent>,
}

impl ZonePeak {
    pub fn watts_per_m2(&self) -> Option<f64> {
        (self.area_m2 > 0.0).then(|| self.watts / (self.area_m2 * self.multiplier))
    }
}

/// The facility's, at one moment, and net of zones that got the opposite then.
#[derive(Clone, Debug, PartialEq)]
pub struct Peak {
    pub watts: f64,
    pub time: String,
    /// The largest first, as are the zones.
    pub components: Vec<LoadComponent>,
    pub zones: Vec<ZonePeak>,
    /// The net load was under that of the largest zone, whose peak stands in for it.
    is_of_one_zone: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PeakLoads {
    pub simulated: Simulated,
    /// `None` if no zone got any, or there was no weather run.
    pub cooling: Option<Peak>,
    pub heating: Option<Peak>,
    pub sizing: Sizing,
    /// With multipliers.
    pub floor_area_m2: f64,
    /// What a reviewer would ask about.
    pub flags: Vec<String>,
}

impl PeakLoads {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let zones = Zone::read_all(sql)?;
        let by_name = zones.iter().map(|zone| (&*zone.name, zone)).collect();
        let counted = zones.iter().filter(|zone| zone.is_in_total_area);
        let mut loads = Self {
            simulated: Simulated::read(sql)?,
            cooling: peak(sql, "Cooling", 1.0, &by_name)?,
            heating: peak(sql, "Heating", -1.0, &by_name)?,
            sizing: Sizing::read(sql)?,
            floor_area_m2: counted.map(|zone| zone.area_m2 * zone.multiplier).sum(),
            flags: Vec::new(),
        };
        let cooling = loads
            .cooling
            .iter()
            .flat_map(|peak| flags("cooling", peak, &loads.sizing.cooling, HIGH_COOLING));
        let heating = loads
            .heating
            .iter()
            .flat_map(|peak| flags("heating", peak, &loads.sizing.heating, HIGH_HEATING));
        loads.flags = cooling.chain(heating).collect();
        Ok(loads)
    }
}

/// `gain` is what a watt of heat gained does to this load.
fn peak(
    sql: &Sql,
    mode: &str,
    gain: f64,
    zones: &HashMap<&str, &Zone>,
) -> Result<Option<Peak>, SqlError> {
    let name = format!("Peak {mode} Sensible Heat Gain Components");
    let table = sql.table("SensibleHeatGainSummary", &name)?;
    let step = misdated_step(sql)?;
    let time = |row: &Row| {
        let written = row.text("Time of Peak {TIMESTAMP}");
        step.and_then(|step| end_of_hour(written, step)).unwrap_or_else(|| written.into())
    };
    let of_zones = table.objects().filter_map(|row| {
        let ((watts, components), zone) = (balance(row, gain)?, zones.get(&*row.name)?);
        let (area_m2, multiplier) = (zone.area_m2, zone.multiplier);
        Some(ZonePeak {
            zone: row.name.clone(),
            watts,
            area_m2,
            multiplier,
            time: time(row),
            components,
        })
    });
    let mut zones: Vec<_> = of_zones.collect();
    zones.sort_by(|a, b| b.watts.total_cmp(&a.watts));
    let largest = zones.first();
    let net = table.row("Total Facility").and_then(|row| Some((balance(row, gain)?, time(row))));
    let net = net.filter(|((watts, _), _)| largest.is_none_or(|it| *watts >= it.watts * 0.99));
    let is_of_one_zone = net.is_none();
    let of_largest = largest.map(|it| ((it.watts, it.components.clone()), it.time.clone()));
    Ok(net.or(of_largest).map(|((watts, components), time)| Peak {
        watts,
        time,
        components,
        zones,
        is_of_one_zone,
    }))
}

/// The minutes of a time step, if the engine is one that is known to need [`end_of_hour`].
fn misdated_step(sql: &Sql) -> Result<Option<f64>, SqlError> {
    let query = "SELECT EnergyPlusVersion FROM Simulations LIMIT 1";
    let versions = sql.all(query, "simulations", |row| string(row, 0))?;
    let major =
        |text: &String| text.split_once("Version ")?.1.split('.').next()?.parse::<u8>().ok();
    let steps = sql.table("InitializationSummary", "Timesteps per Hour")?;
    let step = steps.rows.first().and_then(|row| row.number("Minutes per TimeStep {minutes}"));
    Ok(step.filter(|_| versions.first().and_then(major) >= Some(24)))
}

/// The engine dates an hour's last step from the start of that hour: 15:00 is written as 14:00.
/// `None` for any other step. Its minutes are cut, not rounded, so 14:09 is the first of six steps.
fn end_of_hour(written: &str, step_minutes: f64) -> Option<String> {
    let (date, time) = written.rsplit_once('-')?;
    let (hour, minute) = time.split_once(':')?;
    let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<f64>().ok()?);
    (minute == 0.0 || minute + 1.0 < step_minutes)
        .then(|| format!("{date}-{:02}:00", hour.saturating_add(1)))
}

/// What the HVAC delivered, and the gains and losses that it offset.
fn balance(row: &Row, gain: f64) -> Option<(f64, Vec<LoadComponent>)> {
    let (mut delivered, mut components) = (0.0, Vec::<LoadComponent>::new());
    for cell in row.cells.iter().take(50) {
        let Some((watts, "W")) = cell.si() else { continue };
        if cell.column.starts_with("HVAC") {
            delivered -= watts * gain;
            continue;
        }
        // Each cause has one column for the heat that it adds, and one for what it removes.
        let name = cell.column.trim_end_matches(" Heat Addition").trim_end_matches(" Heat Removal");
        let name = name.trim_end_matches(" Sensible");
        match components.iter_mut().find(|known| known.name == name) {
            Some(known) => known.watts += watts * gain,
            None => components.push(LoadComponent { name: name.into(), watts: watts * gain }),
        }
    }
    components.retain(|component| component.watts != 0.0);
    components.sort_by(|a, b| b.watts.total_cmp(&a.watts));
    (delivered > 0.0).then_some((delivered, components))
}

fn flags(mode: &str, peak: &Peak, design: &[ZoneLoad], high: f64) -> Vec<String> {
    let design: HashMap<_, _> = design.iter().map(|load| (&*load.zone, load.design_w)).collect();
    let flag = |finding: String, applies: &dyn Fn(&ZonePeak) -> bool, advice: &str| {
        let zones: Vec<_> =
            peak.zones.iter().filter(|zone| applies(zone)).map(|zone| &*zone.zone).collect();
        let more = zones.len().saturating_sub(ZONES_NAMED);
        let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
        let named = zones[..zones.len() - more].join(", ");
        (!zones.is_empty()).then(|| format!("Peak {mode} is {finding} in {named}{rest}. {advice}"))
    };
    let intense = flag(
        format!("over {high} W/m2"),
        &|zone| zone.watts_per_m2().is_some_and(|intensity| intensity > high),
        "Check their glazing, infiltration, internal loads and setback.",
    );
    let undersized = flag(
        format!("over {OVER_DESIGN} times the design load"),
        &|zone| {
            design
                .get(&*zone.zone)
                .is_some_and(|&watts| watts > 0.0 && zone.watts > watts * OVER_DESIGN)
        },
        "The design days miss that condition, such as recovery from setback or low autumn sun.",
    );
    let netted = peak.zones.first().filter(|_| peak.is_of_one_zone).map(|it| {
        format!(
            "The building's peak {mode} is at least that of {}, which is given. The engine's own figure is less, as it nets off zones that got the opposite.",
            it.zone
        )
    });
    intense.into_iter().chain(undersized).chain(netted).collect()
}
