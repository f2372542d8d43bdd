//! A finished simulation, read as meters.

use bem_document::reject;
use bem_results::{Frequency, Periods, Span, Sql, Variable};

use crate::building::{Fuel, Kind, Meter};
use crate::clock::HOUR;
use crate::error::Result;
use crate::series::Reading;

/// After inverter and storage losses.
pub const PRODUCED: &str = "ElectricityProduced:Facility";
const OUTDOOR_AIR: &str = "Site Outdoor Air Drybulb Temperature";
const JOULES_PER_KWH: f64 = 3.6e6;
/// The engine's names, old and new.
const RESOURCES: [(&str, Fuel); 16] = [
    ("Electricity", Fuel::Electricity),
    ("NaturalGas", Fuel::NaturalGas),
    ("Gas", Fuel::NaturalGas),
    ("Propane", Fuel::Propane),
    ("FuelOilNo2", Fuel::FuelOil),
    ("FuelOilNo1", Fuel::FuelOil),
    ("DistrictHeatingWater", Fuel::DistrictHeating),
    ("DistrictHeatingSteam", Fuel::DistrictHeating),
    ("DistrictHeating", Fuel::DistrictHeating),
    ("Steam", Fuel::DistrictHeating),
    ("DistrictCooling", Fuel::DistrictCooling),
    ("OtherFuel1", Fuel::Other),
    ("OtherFuel2", Fuel::Other),
    ("Coal", Fuel::Other),
    ("Diesel", Fuel::Other),
    ("Gasoline", Fuel::Other),
];

/// The engine's meter of all of that fuel.
pub fn facility_meter(fuel: Fuel) -> String {
    let resource = RESOURCES.iter().find(|(_, own)| *own == fuel).map_or("", |(name, _)| name);
    format!("{resource}:Facility")
}

fn resource_of(meter: &str) -> Option<(&'static str, Fuel)> {
    let is_named = |name: &str| meter.split(':').any(|part| part.trim().eq_ignore_ascii_case(name));
    RESOURCES.into_iter().find(|(name, _)| is_named(name))
}

/// That of one of the engine's meters.
pub fn fuel_of(meter: &str) -> Option<Fuel> {
    let is_electric = meter.to_ascii_lowercase().contains("electricity");
    resource_of(meter).map(|(_, fuel)| fuel).or(is_electric.then_some(Fuel::Electricity))
}

/// What the run reports monthly or more often. Each circuit is the engine's name for it.
pub fn meters(sql: &Sql) -> Result<Vec<Meter>> {
    let mut names = foldhash::HashSet::default();
    let variables = sql.variables()?.iter().filter(|it| is_usable(it));
    Ok(variables.filter_map(described).filter(|it| names.insert(it.circuit.clone())).collect())
}

fn is_usable(variable: &Variable) -> bool {
    (Frequency::Timestep..=Frequency::Monthly).contains(&variable.frequency)
        && variable.schedule.is_none()
        && (variable.name == OUTDOOR_AIR
            || variable.is_meter && variable.is_sum && variable.units == "J")
}

fn described(variable: &Variable) -> Option<Meter> {
    let meter = Meter { circuit: variable.name.clone(), ..Meter::default() };
    match variable.name.as_str() {
        OUTDOOR_AIR => Some(Meter { kind: Kind::Temperature, ..meter }),
        PRODUCED => Some(Meter { kind: Kind::Generation, ..meter }),
        name => {
            let (resource, fuel) = resource_of(name)?;
            Some(Meter { fuel, submeter: name != format!("{resource}:Facility"), ..meter })
        }
    }
}

/// A meter over the weather run, at its finest. `offset` is that of the run's standard time: with 0,
/// the times are the engine's own clock.
pub fn series(sql: &Sql, name: &str, offset: i64) -> Result<Vec<Reading>> {
    let Some(variable) = finest(sql, name)? else {
        reject!("{}", lacks_hourly(sql, name)?);
    };
    let span = Span { periods: Periods::Weather, ..Span::default() };
    let scale = if variable.is_meter { JOULES_PER_KWH } else { 1.0 };
    let reading = |point: &bem_results::Point| {
        let [start, end] = point.time.unix_milliseconds().map(|it| it / 1000 - offset);
        Reading { start, end, value: point.value / scale }
    };
    let mut readings: Vec<_> = sql.series(variable, &span)?.points.iter().map(reading).collect();
    readings.sort_by_key(|reading| reading.start);
    if readings.windows(2).any(|pair| pair[1].start < pair[0].end) {
        reject!(
            "The run simulates some dates twice. Run it again with annual=true, or with one run period."
        );
    }
    Ok(readings)
}

fn finest<'a>(sql: &'a Sql, name: &str) -> Result<Option<&'a Variable>> {
    let named = sql.variables()?.iter().filter(|it| it.name.eq_ignore_ascii_case(name.trim()));
    Ok(named.filter(|it| is_usable(it)).min_by_key(|it| it.frequency))
}

pub fn reports(sql: &Sql, name: &str) -> Result<bool> {
    Ok(finest(sql, name)?.is_some())
}

/// It also names every total that the run lacks, so that one more run is enough.
pub(crate) fn lacks_hourly(sql: &Sql, name: &str) -> Result<String> {
    let totals =
        used_resources(sql)?.into_iter().map(|(resource, _)| format!("{resource}:Facility"));
    let mut names = vec![bem_document::clipped(name.trim(), 100)];
    for total in totals.chain(generates(sql)?.then(|| PRODUCED.into())) {
        let is_hourly = finest(sql, &total)?.is_some_and(|it| it.frequency <= Frequency::Hourly);
        names.extend((!is_hourly && !total.eq_ignore_ascii_case(&names[0])).then_some(total));
    }
    Ok(format!(
        "The run does not report {} by the hour. Call add_output_meter with reporting_frequency=Hourly for {}, and run it again.",
        names[0],
        names.join(" and ")
    ))
}

/// Of its standard time, in seconds east of Greenwich.
pub fn offset(sql: &Sql) -> Result<Option<i64>> {
    let site = sql.table("InitializationSummary", "Site:Location")?;
    let hours = site.rows.first().and_then(|row| row.number("Time Zone Number {GMT+/-}"));
    Ok(hours.filter(|hours| hours.abs() < 15.0).map(|hours| (hours * HOUR as f64).round() as i64))
}

/// Whether the model makes electricity, whatever the run reports over time.
pub fn generates(sql: &Sql) -> Result<bool> {
    let table = sql.table("AnnualBuildingUtilityPerformanceSummary", "Electric Loads Satisfied")?;
    let sources = ["Fuel-Fired Power Generation", "Photovoltaic Power", "Wind Power"];
    let made = sources.iter().filter_map(|name| table.row(name)?.number("Electricity"));
    Ok(made.sum::<f64>() > 0.0)
}

/// The fuels that the model uses, with the engine's names, whatever the run reports over time.
pub fn used_resources(sql: &Sql) -> Result<Vec<(&'static str, Fuel)>> {
    let table = sql.table("AnnualBuildingUtilityPerformanceSummary", "End Uses")?;
    let cells = table.row("Total End Uses").into_iter().flat_map(|row| &row.cells);
    let used = cells.filter(|cell| cell.si().is_some_and(|(amount, _)| amount > 0.0));
    Ok(used.filter_map(|cell| resource_of(&cell.column.replace(' ', ""))).collect())
}

/// Whether its schedules move with the clocks.
pub fn keeps_daylight_saving(sql: &Sql) -> Result<bool> {
    let table = sql.table("InitializationSummary", "Environment:Daylight Saving")?;
    Ok(table.rows.iter().any(|row| row.text("Daylight Saving Indicator") == "Yes"))
}
