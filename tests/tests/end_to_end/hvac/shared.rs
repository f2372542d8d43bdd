//! Models to edit, and what must hold after each edit.

use std::sync::{Arc, LazyLock};

use bem_document::{Document, Format, Schema};

use crate::fixtures::*;

/// One storey of five zones in Chicago, with thermostats and no HVAC. Gives the zones' names.
pub fn bare_office(site: &Site) -> (Client, Vec<String>) {
    let mut client = site.client();
    client.ok("create_baseline_osm", json!({ "num_floors": 1, "wwr": 0.3 }));
    client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
    let model = current(site, &mut client);
    (client, names_of(&model, "OS:ThermalZone"))
}

/// The current model, as it is saved.
pub fn current(site: &Site, client: &mut Client) -> Document {
    static SCHEMA: LazyLock<Arc<Schema>> = LazyLock::new(|| engines().osm_schema(&|_| {}).unwrap());
    Document::parse(saved(site, client, "current.osm"), Format::Osm, SCHEMA.clone()).unwrap()
}

/// Of the objects whose types begin so.
pub fn names_of(model: &Document, family: &str) -> Vec<String> {
    model.of_family(family).filter_map(|it| Some(it.name()?.into_owned())).collect()
}

/// All that is open in its loops, or that its schema does not allow.
pub fn faults(model: &Document) -> Vec<String> {
    let findings = bem_document::validate(model, |_| true, true).unwrap();
    let mut all = bem_hvac::check::faults(model);
    all.extend(findings.into_iter().map(|it| it.message));
    all
}

/// The current model, which must have no fault.
#[track_caller]
pub fn closed(site: &Site, client: &mut Client) -> Document {
    let model = current(site, client);
    assert_eq!(faults(&model), [""; 0]);
    model
}

/// Runs the design days, which must give no severe error.
pub fn design_days(client: &mut Client) -> Value {
    crate::buildings::simulate_soundly(client, json!({ "design_day": true }))
}
