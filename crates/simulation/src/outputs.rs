//! Makes the engine write what the results tools read.

use bem_document::{Document, Error, ObjectId};

pub fn request_outputs(model: &mut Document) -> Result<(), Error> {
    // The other option, Simple, has no tables.
    let sqlite = first_or_new(model, "Output:SQLite")?;
    model.set(sqlite, "option_type", "SimpleAndTabular")?;

    let id = first_or_new(model, "Output:Table:SummaryReports")?;
    let reports = model.object(id);
    if !reports.values().any(|report| report.to_ascii_lowercase().starts_with("allsummary")) {
        let free = reports.values().take_while(|report| !report.is_empty()).count();
        model.set_at(id, free, "AllSummary")?;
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

pub(crate) fn first_or_new(model: &mut Document, type_name: &str) -> Result<ObjectId, Error> {
    match model.first(type_name) {
        Some(object) => Ok(object.id),
        None => model.add(type_name),
    }
}
