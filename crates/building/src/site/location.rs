//! The site, its weather file, its climate zone and its water mains.

use bem_document::{Document, Format, Object, Rejected, rounded};
use bem_weather::{Climate, ClimateZone, Epw, Location, Place, plain};
use serde_json::{Value, json};

use super::{Ground, first, first_or_new, type_in};
use crate::edit::{complete, set};

/// They describe one place, and no weather file can supply them.
const OF_ONE_PLACE: [&str; 7] = [
    "Site:GroundTemperature:BuildingSurface",
    "Site:GroundTemperature:Undisturbed",
    "Site:Precipitation",
    "RoofIrrigation",
    "RunPeriodControl:DaylightSavingTime",
    "SizingPeriod:WeatherFileDays",
    "UtilityCost:Tariff",
];

fn stated_site(model: &Document) -> Option<Object<'_>> {
    first(model, "Site:Location").filter(|site| site.get("latitude").is_some())
}

pub fn site_place(model: &Document) -> Option<Place> {
    let site = stated_site(model)?;
    Some(Place { latitude: site.number("latitude")?, longitude: site.number("longitude")? })
}

pub fn site(model: &Document) -> Option<Value> {
    let site = stated_site(model)?;
    Some(json!({
        "name": site.name(),
        "latitude": site.number("latitude"),
        "longitude": site.number("longitude"),
        "time_zone": site.number("time_zone"),
        "elevation": site.number("elevation"),
    }))
}

/// What an OSM has noted of its weather file's header.
pub fn recorded_weather(model: &Document) -> Option<Location> {
    let file = model.first("OS:WeatherFile")?;
    let text = |field| file.get(field).unwrap_or_default().into_owned();
    Some(Location {
        city: text("city"),
        state: text("state_province_region"),
        country: text("country"),
        source: text("data_source"),
        wmo: text("wmo_number"),
        latitude: file.number("latitude")?,
        longitude: file.number("longitude")?,
        time_zone: file.number("time_zone").unwrap_or_default(),
        elevation: file.number("elevation").unwrap_or_default(),
    })
}

/// Puts the model at the weather's station. The path of the file is left to the caller.
pub fn set_site(model: &mut Document, weather: &Epw) -> Result<(), Rejected> {
    let at = &weather.location;
    let position = json!({
        "latitude": at.latitude, "longitude": at.longitude,
        "time_zone": at.time_zone, "elevation": at.elevation,
    });
    let name = plain(&format!("{} {} {}", at.city, at.state, at.country));
    let site = first_or_new(model, "Site:Location")?;
    model.set(site, "name", if name.is_empty() { "Site 1" } else { &name })?;
    set(model, site, position.clone())?;
    complete(model, site)?;
    if model.format() == Format::Osm {
        let file = first_or_new(model, "WeatherFile")?;
        let text = |text: &str| if text.is_empty() { "-".into() } else { plain(text) };
        let weekdays = model.object(file).object_type().and_then(|known| known.fields.last());
        let weekday =
            weather.first_weekday().and_then(|day| Some(weekdays?.choice(&day)?.to_owned()));
        let header = json!({
            "city": text(&at.city),
            "state_province_region": text(&at.state),
            "country": text(&at.country),
            "data_source": text(&at.source),
            "wmo_number": text(&at.wmo),
            // The SDK refuses a file whose sum is another's, and asks for none.
            "checksum": null,
            "start_date_actual_year": weather.actual_year(),
            "start_day_of_week": weekday,
        });
        set(model, file, position)?;
        set(model, file, header)?;
    }
    Ok(())
}

/// By the engine's correlation with the air's temperature. Returns whether that replaced a schedule.
pub fn set_mains(model: &mut Document, climate: &Climate) -> Result<bool, Rejected> {
    let id = first_or_new(model, "Site:WaterMainsTemperature")?;
    let method = model.object(id).get("calculation_method");
    let was_scheduled = method.is_some_and(|method| method.eq_ignore_ascii_case("Schedule"));
    let hundredths = |degrees: f64| rounded(degrees, 2);
    let fields = json!({
        "calculation_method": "Correlation",
        "temperature_schedule_name": null,
        "annual_average_outdoor_air_temperature": hundredths(climate.mean_temperature()),
        "maximum_difference_in_monthly_average_outdoor_air_temperatures": hundredths(climate.seasonal_swing()),
    });
    set(model, id, fields)?;
    complete(model, id).map(|()| was_scheduled)
}

/// Only an OSM has a place for them.
pub fn climate_zones(model: &Document) -> Vec<String> {
    let Some(zones) = model.first("OS:ClimateZones") else { return Vec::new() };
    let zone = |start| {
        let (institution, value) = (zones.value(start), zones.value(start + 3));
        let prefix = if institution.eq_ignore_ascii_case("ASHRAE") { "" } else { &institution };
        (!value.is_empty()).then(|| format!("{prefix}{value}"))
    };
    zones.group_starts().filter_map(zone).collect()
}

/// In place of all that an OSM had.
pub fn set_climate_zone(model: &mut Document, zone: ClimateZone) -> Result<(), Rejected> {
    if model.format() != Format::Osm {
        return Ok(());
    }
    // The SDK looks a zone up under these documents and years unless it is told others.
    let [institution, document, year] = match zone {
        ClimateZone::Ashrae(..) => ["ASHRAE", "ANSI/ASHRAE Standard 169", "2006"],
        ClimateZone::California(_) => ["CEC", "California Climate Zone Descriptions", "1995"],
    };
    let id = first_or_new(model, "ClimateZones")?;
    let values =
        [&*model.object(id).handle(), institution, document, year, &zone.value()].map(String::from);
    Ok(model.set_all(id, values.into())?)
}

/// The types of the objects that a move leaves as they were, but for the ground that `followed`.
pub fn left_from_the_former_site(model: &Document, followed: &[Ground]) -> Vec<String> {
    let undisturbed = Ground::ALL[1..].iter().filter(|ground| !followed.contains(ground));
    let families =
        OF_ONE_PLACE.map(String::from).into_iter().chain(undisturbed.map(|it| it.type_name()));
    families
        .map(|family| type_in(model, &family))
        .filter(|family| model.has_family(family))
        .collect()
}
