//! The world's weather stations, and their files.

use bem_weather::{Hit, Place, Query};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::roots::Confined;
use crate::staging::own_weather;
use crate::tools::{Effect, Group, Tool, given, number};
use crate::weather::{Downloaded, fetch, stations};
use crate::words::{clipped, merged, rounded, shown};
use crate::workspace::Access;

const MOST_STATIONS: usize = 100;
/// The site asks for it.
const CREDIT: &str = "TMYx data by Lawrie and Crawley, climate.onebuilding.org";
const PERCENTILES: &str = "heating_design_db_c is the 99 % value and cooling_design_db_c the 1 % \
    value. The design days of change_building_location are by default the more severe 99.6 % and \
    0.4 %.";

/// Find weather stations by name, WMO number or nearness to a point, among some 17,000. It needs no
/// network. download_weather_file gets a station's files.
///
/// In short: Find weather stations by name or position.
///
/// Topics: nearest, closest, near city, airport, is there weather data for, TMY, latitude,
/// longitude.
#[derive(Deserialize, JsonSchema)]
pub struct SearchWeatherStations {
    /// A city or airport in English, perhaps with its state or country; or a WMO number.
    ///
    /// In short: A city, airport or WMO number.
    query: Option<String>,
    /// Degrees north.
    ///
    /// With longitude, the nearest come first.
    #[schemars(range(min = -90, max = 90))]
    latitude: Option<f64>,
    /// Degrees east; west is negative.
    ///
    /// In short: Degrees east.
    #[schemars(range(min = -180, max = 180))]
    longitude: Option<f64>,
    /// A three-letter code or a name, such as DEU or Germany.
    ///
    /// In short: Code or name.
    country: Option<String>,
    /// A code or a name, such as IL or Illinois.
    ///
    /// In short: Code or name.
    state: Option<String>,
    /// How many, up to 100.
    #[serde(default = "number::<5>")]
    #[schemars(range(min = 1))]
    limit: usize,
}

crate::register_tool!(SearchWeatherStations);

impl Tool for SearchWeatherStations {
    const NAME: &str = "search_weather_stations";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let [text, country, state] = [self.query, self.country, self.state].map(given);
        let near = match (self.latitude, self.longitude) {
            (Some(latitude), Some(longitude)) => Some(Place { latitude, longitude }),
            (None, None) if text.is_some() => None,
            _ => refuse!("Give a query, or both latitude and longitude."),
        };
        call.blocking(move |call| {
            let query = Query { text: text.as_deref(), country: country.as_deref(), state: state.as_deref(), near };
            let stations = stations(call)?;
            let (hits, available) = stations.search(&query, self.limit.min(MOST_STATIONS))?;
            let describe = |Hit { station, matched, kilometres }| {
                let matched = matched.map(|it| json!({ "score": it.score, "match_field": it.field }));
                let distance = kilometres.map(|it| json!({ "distance_km": rounded(it, 1) }));
                [matched, distance].into_iter().flatten().fold(json!(station), merged)
            };
            let mut reply = json!({
                "search_type": if near.is_some() { "spatial" } else { "text" },
                "query": query.text.map(|text| clipped(text, 200)),
                "count": hits.len(),
                "total_available": available,
                "stations": hits.into_iter().map(describe).collect::<Value>(),
            });
            if available == 0 {
                let hint = stations.suggest(query.text.unwrap_or_default());
                reply["hint"] = format!("No station matches.{hint} Few towns have one: search by latitude and longitude.").into();
            } else {
                reply["note"] = PERCENTILES.into();
            }
            Ok(reply)
        })
        .await
    }
}

/// Download a station's typical-year EPW, DDY and STAT files, once. If the current model has no
/// weather of its own, its runs then use this. change_building_location also moves its site and
/// design days there.
///
/// In short: Download a station's EPW and design days.
///
/// Topics: fetch, get, grab TMYx weather for a city.
#[derive(Deserialize, JsonSchema)]
pub struct DownloadWeatherFile {
    /// The station's WMO number, from search_weather_stations.
    ///
    /// In short: From search_weather_stations.
    wmo: Option<String>,
    /// Its name. One that could mean several cities is refused.
    ///
    /// In short: Or its name.
    query: Option<String>,
    country: Option<String>,
    state: Option<String>,
    /// One of the station's periods, such as 2007-2021 or all. Without it, the most recent.
    ///
    /// In short: As 2007-2021.
    period: Option<String>,
}

crate::register_tool!(DownloadWeatherFile);

impl Tool for DownloadWeatherFile {
    const NAME: &str = "download_weather_file";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Sets;
    const ON_MODEL: bool = true;
    const REACHES_OUT: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let [wmo, name, country, state, period] =
            [self.wmo, self.query, self.country, self.state, self.period].map(given);
        let Some(text) = wmo.or(name) else { refuse!("Give wmo or query.") };
        // Taken now, as another model may be current when the download ends.
        let handle = match call.model_handle(Access::Write) {
            Err(unknown) if call.model.is_some() => return Err(unknown),
            handle => handle.ok(),
        };
        let finding = call.blocking(move |call| {
            let query = Query {
                text: Some(&text),
                country: country.as_deref(),
                state: state.as_deref(),
                near: None,
            };
            Ok(stations(call)?.only(&query)?)
        });
        let station = finding.await?;
        let period = period.as_deref().map_or(&*station.periods[0], str::trim).to_ascii_lowercase();
        if !station.periods.contains(&period) {
            refuse!(
                "period must be one of {} for {}, not {:?}.",
                station.periods.join(", "),
                station.city,
                clipped(&period, 40)
            );
        }
        let url = station.url_for(&period);
        let Downloaded { epw, location: at, was_cached } = fetch(call, &url).await?;
        let roots = call.roots()?;
        let beside = |extension| {
            roots.in_any_case(&epw.path().with_extension(extension)).map(|it| shown(it.path()))
        };
        let reply = json!({
            "status": "downloaded",
            "cached": was_cached,
            "station": {
                "wmo": station.wmo, "city": station.city, "state": station.state, "country": station.country,
                "latitude": at.latitude, "longitude": at.longitude, "timezone": at.time_zone,
                "elevation": at.elevation, "source": at.source, "url": url, "period": period,
            },
            "epw_path": shown(epw.path()),
            "ddy_path": beside("ddy"),
            "stat_path": beside("stat"),
            "credit": CREDIT,
        });
        Ok(merged(reply, offer(call, handle, epw).await?))
    }
}

/// Lets the file serve that model's runs if it has no other weather, and says which it is.
async fn offer(call: &Call, handle: Option<String>, epw: Confined) -> Result<Value> {
    const OTHERWISE: &str =
        "pass epw_path to run_simulation, or to change_building_location as weather_file";
    let Some(handle) = handle else {
        return Ok(
            json!({ "default_for_model": null, "next_step": format!("No one model is current, so {OTHERWISE}.") }),
        );
    };
    call.with_model(handle, move |model, call| {
        let handle = &model.handle;
        if !matches!(own_weather(&call.roots()?, &model.place(call)?, model.document()), Ok(None)) {
            let next_step = format!("The model {handle} keeps the weather that it has. To use this file, {OTHERWISE}.");
            return Ok(json!({ "default_for_model": null, "next_step": next_step }));
        }
        call.user.models.note_download(handle, epw.path())?;
        let next_step = format!(
            "Runs of the open model {handle} that are given no weather now use this file; no other model's do. \
             Its site and design days are unchanged: change_building_location moves those, and is saved with the model."
        );
        Ok(json!({ "default_for_model": handle, "next_step": next_step }))
    })
    .await
}
