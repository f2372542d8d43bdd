//! Makes the engine write what the results tools read.

use bem_document::{Document, Error, ObjectId};

use crate::{Needs, Period};

/// Unlike a request for a meter, these give no warning if the model lacks the fuel.
const MONTHLY_REPORTS: [&str; 8] = [
    "EnergyConsumptionElectricityNaturalGasMonthly",
    "EnergyConsumptionElectricityGeneratedPropaneMonthly",
    "EnergyConsumptionDieselFuelOilMonthly",
    "EnergyConsumptionDistrictHeatingCoolingMonthly",
    "EnergyConsumptionCoalGasolineMonthly",
    "EnergyConsumptionOtherFuelsMonthly",
    "EndUseEnergyConsumptionElectricityMonthly",
    "EndUseEnergyConsumptionNaturalGasMonthly",
];

pub fn request_outputs(model: &mut Document) -> Result<(), Error> {
    // The other option, Simple, has no tables.
    let sqlite = first_or_new(model, "Output:SQLite")?;
    model.set(sqlite, "option_type", "SimpleAndTabular")?;
    keep_sql_in_si(model, sqlite)?;

    let id = first_or_new(model, "Output:Table:SummaryReports")?;
    request_report(model, id, "AllSummary")?;
    for report in MONTHLY_REPORTS {
        request_report(model, id, report)?;
    }
    request_zone_loads(model)?;
    quote_keys(model)?;
    // It lists what else could be requested.
    if model.first("Output:VariableDictionary").is_none() {
        let dictionary = model.add("Output:VariableDictionary")?;
        model.set(dictionary, "key_field", "Regular")?;
    }

    if model.first("OutputControl:Table:Style").is_none() {
        let style = model.add("OutputControl:Table:Style")?;
        model.set(style, "column_separator", "HTML")?;
    }
    if let Some(files) = model.first("OutputControl:Files").map(|files| files.id) {
        model.set(files, "output_sqlite", "Yes")?;
        model.set(files, "output_tabular", "Yes")?;
    }
    Ok(())
}

/// In inch-pound tables the engine converts some cells twice and others not at all, such as a coil's
/// sensible capacity. The model's own pages keep the units that it asks for.
fn keep_sql_in_si(model: &mut Document, sqlite: ObjectId) -> Result<(), Error> {
    let says = |value: &str, start: &str| value.to_ascii_lowercase().starts_with(start);
    let style = model.first("OutputControl:Table:Style");
    let is_inch_pound = style.is_some_and(|style| says(&style.value(1), "inchpound"));
    let sql = model.object(sqlite);
    let follows_style = sql.value(1).is_empty() || says(&sql.value(1), "use");
    // Engines before 9.5 have no such field.
    if is_inch_pound && follows_style && sql.field_at(1).is_some() {
        model.set(sqlite, "unit_conversion_for_tabular_data", "None")?;
    }
    Ok(())
}

/// The engine takes a key with any of these signs for a regular expression, so that a zone named
/// `Office (North)` reports nothing. Between `\Q` and `\E` it is plain text.
fn quote_keys(model: &mut Document) -> Result<(), Error> {
    let quoted = model.of_type("Output:Variable").filter_map(|request| {
        let key = request.value(0);
        if !key.contains(['(', ')', '[', ']', '+', '?', '|']) || key.contains('\\') {
            return None;
        }
        // What names no object may name a node, or be meant as an expression.
        let or_as_given = if model.named(&key).next().is_some() { "" } else { &key };
        Some((request.id, format!("\\Q{key}\\E|{or_as_given}").trim_end_matches('|').to_owned()))
    });
    quoted.collect::<Vec<_>>().into_iter().try_for_each(|(id, key)| model.set_at(id, 0, &key))
}

/// The engine's own table of these meters adds the design days to the year.
fn request_zone_loads(model: &mut Document) -> Result<(), Error> {
    const NAME: &str = "ZoneLoadsMonthly";
    // Without weather or zones the engine would warn of it.
    let has_weather = Needs::of(model, Period::AsSaved).is_ok_and(|needs| needs.runs_on_weather);
    if !has_weather || model.first("Zone").is_none() || model.named(NAME).next().is_some() {
        return Ok(());
    }
    let values = [
        NAME,
        "3",
        "Heating:EnergyTransfer",
        "SumOrAverage",
        "Cooling:EnergyTransfer",
        "SumOrAverage",
    ];
    add(model, "Output:Table:Monthly", &values)
}

/// A name such as `AllSummaryAndMonthly` covers `AllSummary`.
fn request_report(model: &mut Document, reports: ObjectId, name: &str) -> Result<(), Error> {
    let (asked, start) = (model.object(reports), name.to_ascii_lowercase());
    if !asked.values().any(|report| report.to_ascii_lowercase().starts_with(&start)) {
        let free = asked.values().take_while(|report| !report.is_empty()).count();
        model.set_at(reports, free, name)?;
    }
    Ok(())
}

pub fn first_or_new(model: &mut Document, type_name: &str) -> Result<ObjectId, Error> {
    match model.first(type_name) {
        Some(object) => Ok(object.id),
        None => model.add(type_name),
    }
}

pub(crate) fn add(model: &mut Document, type_name: &str, values: &[&str]) -> Result<(), Error> {
    let id = model.add(type_name)?;
    values.iter().enumerate().try_for_each(|(position, value)| model.set_at(id, position, value))
}
