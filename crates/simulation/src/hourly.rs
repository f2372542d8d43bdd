//! The series that a run has without being asked: what the building's meters would read, hour by
//! hour, and the outdoor temperature.

use bem_document::{Document, Error, Object, Version};

use crate::outputs::add;
use crate::{Needs, Period};

/// Earlier engines have other names for the fuels.
const NAMED_SO_SINCE: Version = Version::new(23, 2);
const OUTDOOR_AIR: &str = "Site Outdoor Air Drybulb Temperature";
const ELECTRICITY: &str = "Electricity";
/// Each resource, and the beginnings of the types that use it without having a field to say so.
const RESOURCES: [(&str, &[&str]); 13] = [
    (
        ELECTRICITY,
        &[
            "Lights",
            "ElectricEquipment",
            "Exterior:Lights",
            "Fan:",
            "Pump:",
            "Coil:Heating:Electric",
            "ZoneHVAC:Baseboard:Convective:Electric",
        ],
    ),
    ("NaturalGas", &["GasEquipment"]),
    ("DistrictCooling", &["DistrictCooling"]),
    ("DistrictHeatingWater", &["DistrictHeating:Water", "HotWaterEquipment"]),
    ("DistrictHeatingSteam", &["DistrictHeating:Steam", "SteamEquipment"]),
    ("Propane", &[]),
    ("FuelOilNo1", &[]),
    ("FuelOilNo2", &[]),
    ("Diesel", &[]),
    ("Gasoline", &[]),
    ("Coal", &[]),
    ("OtherFuel1", &[]),
    ("OtherFuel2", &[]),
];
const OF_GENERATORS: [&str; 3] = ["ElectricityProduced", "ElectricityPurchased", "ElectricityNet"];

/// A series that the model asks for itself stays at the model's frequency, since a query that names
/// none would prefer ours.
pub fn request_hourly_series(model: &mut Document) -> Result<(), Error> {
    let version = model.first("Version").and_then(|it| Version::parse(&it.value(0)));
    let has_weather = Needs::of(model, Period::AsSaved).is_ok_and(|needs| needs.runs_on_weather);
    if !has_weather || version.is_some_and(|own| own < NAMED_SO_SINCE) {
        return Ok(());
    }
    for meter in resources_of(model).into_iter().map(|resource| format!("{resource}:Facility")) {
        if !model.of_family("Output:Meter").any(|request| asks_for(request, &meter)) {
            add(model, "Output:Meter:MeterFileOnly", &[&meter, "Hourly"])?;
        }
    }
    let is_outdoor_air = |request: Object| request.value(1).eq_ignore_ascii_case(OUTDOOR_AIR);
    if !model.of_type("Output:Variable").any(is_outdoor_air) {
        add(model, "Output:Variable", &["*", OUTDOOR_AIR, "Hourly"])?;
    }
    Ok(())
}

/// The engine warns of a request for a meter that nothing feeds, so not all can be asked for.
fn resources_of(model: &Document) -> Vec<&'static str> {
    let mut named = Vec::new();
    for (type_name, _) in model.types() {
        let Some(kind) = model.first(type_name).and_then(Object::object_type) else { continue };
        for field in kind.fields.iter().filter(|field| names_a_fuel(&field.key)) {
            named.extend(model.of_type(type_name).filter_map(|it| it.get_or_default(&field.key)));
        }
    }
    let is_used = |(resource, families): &&(&str, &[&str])| {
        named.iter().any(|fuel| fuel.eq_ignore_ascii_case(resource))
            || families.iter().any(|family| model.has_family(family))
    };
    let mut used: Vec<_> = RESOURCES.iter().filter(is_used).map(|(name, _)| *name).collect();
    if used.contains(&ELECTRICITY) && model.first("ElectricLoadCenter:Generators").is_some() {
        used.extend(OF_GENERATORS);
    }
    used
}

fn names_a_fuel(field: &str) -> bool {
    field.ends_with("fuel_type") || field == "fuel_use_type"
}

/// The engine reads a meter's name up to a bracket, and takes a star for any ending.
fn asks_for(request: Object, meter: &str) -> bool {
    let name = request.value(0).to_ascii_lowercase();
    let (name, meter) = (name.split('[').next().unwrap_or_default(), meter.to_ascii_lowercase());
    name.split_once('*').map_or(name.trim() == meter, |(start, _)| meter.starts_with(start))
}
