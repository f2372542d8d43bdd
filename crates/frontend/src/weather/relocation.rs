//! All that moving a model to a station changes. It is worked out from the files first, so that the
//! model is held only for the edit.

use bem_building::site;
use bem_document::{Document, Format};
use bem_weather::{Chosen, ClimateZone, Criteria, Ddy, Source, Sources};
use serde_json::{Value, json};

use super::{SiteFiles, stations};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::roots::{Confined, Roots};
use crate::staging::refer_to_weather;
use crate::words::{fitting, merged, rounded, shown};

/// Of a reply, for the list of design days.
const DAYS_BYTES: usize = 4000;

pub struct Relocation {
    files: SiteFiles,
    /// `None` keeps the model's.
    days: Option<Chosen>,
    /// With its source, in words.
    zone: (ClimateZone, String),
}

impl Relocation {
    /// `days` are the criteria, and whether all of the DDY's days are wanted.
    pub fn plan(
        call: &Call,
        files: SiteFiles,
        days: Option<(Criteria, bool)>,
        zone: Option<ClimateZone>,
    ) -> Result<Self> {
        let no_ddy = Ddy::default();
        let sources = Sources {
            weather: &files.weather,
            climate: files.climate.as_ref(),
            ddy: files.ddy.as_ref().map_or(&no_ddy, |(_, ddy)| ddy),
            stat: files.stat.as_ref().map(|(_, stat)| stat),
        };
        let days = match days.map(|(criteria, all)| sources.choose(criteria, all)) {
            Some(None) => refuse!(
                "No design days were found for {}: no DDY file has them, its header has no design \
                 conditions, and its hours do not give a whole year of temperature and humidity. \
                 Give ddy_file, or design_days=\"keep\".",
                files.path.path().display()
            ),
            chosen => chosen.flatten(),
        };
        let zone = match zone {
            Some(zone) => (zone, "the argument climate_zone".into()),
            None => look_up_zone(call, &files)?,
        };
        Ok(Self { files, days, zone })
    }

    /// `place` is the model's file. Returns a line for the change log, and the reply.
    pub fn apply(
        self,
        roots: &Roots,
        place: &Confined,
        is_saved: bool,
        model: &mut Document,
    ) -> Result<(String, Value)> {
        let Self { files, days, zone: (zone, zone_source) } = self;
        let SiteFiles { path, weather, climate, ddy, mut warnings, .. } = files;
        let before = site::site(model).map(|site| site["name"].clone());
        let has_moved =
            site::site_place(model).is_some_and(|was| !was.is_near(weather.location.place()));
        site::set_site(model, &weather)?;
        warnings.extend(refer_to_weather(roots, place, is_saved, model, &path)?);
        let mut info =
            vec![format!("Runs that are given no weather now use {}.", path.path().display())];

        let (mut described, mut sources) = (Vec::new(), Vec::new());
        if let Some(Chosen { days, warnings: doubts }) = days {
            let (removed, ids) = site::replace_design_days(model, days.iter().map(|(day, _)| day))?;
            for (id, (_, source)) in ids.into_iter().zip(&days) {
                let source = match source {
                    Source::Ddy => "DDY file",
                    Source::Header => "EPW design conditions header",
                    Source::Hours => "EPW hourly data",
                };
                sources.extend(Some(source).filter(|source| !sources.contains(source)));
                described.push(merged(
                    site::describe_design_day(model.object(id)),
                    json!({ "source": source }),
                ));
            }
            info.push(format!(
                "{} design days from the {} replaced {removed}.",
                days.len(),
                sources.join(" and the ")
            ));
            warnings.extend(doubts);
        } else if has_moved {
            warnings.push(
                "The design days were kept, so equipment is sized for the former site.".into(),
            );
        }

        site::set_climate_zone(model, zone)?;
        let kept = if model.format() == Format::Osm { "" } else { " Only an OSM stores it." };
        info.push(format!("The climate zone is {zone}, from {zone_source}.{kept}"));
        match &climate {
            Some(climate) if site::set_mains(model, climate)? => {
                info.push(
                    "The mains temperature follows the air's now, in place of its schedule.".into(),
                );
            }
            Some(_) => {}
            None => warnings
                .push("The mains temperature was not set: the weather is less than a year.".into()),
        }
        if has_moved {
            let followed = site::follow_weather(model, &weather)?;
            let keys: Vec<_> = followed.iter().map(|ground| ground.key()).collect();
            info.extend((!keys.is_empty()).then(|| {
                format!("These ground temperatures are now the EPW's: {}.", keys.join(", "))
            }));
            let left = site::left_from_the_former_site(model, &followed);
            warnings.extend((!left.is_empty()).then(|| {
                format!("These are still the former site's; review them: {}.", left.join(", "))
            }));
        }

        let at = &weather.location;
        let summary = format!("Moved the model to {} ({zone})", bem_weather::plain(&at.city));
        let reply = json!({
            "epw_path": shown(path.path()),
            "ddy_path": ddy.map(|(path, _)| shown(path.path())),
            "site": site::site(model),
            "climate_zone": zone.to_string(),
            "climate_zone_source": zone_source,
            "design_day_source": if sources.is_empty() { "the model's own".into() } else { sources.join("; ") },
            "design_days": fitting(&described, DAYS_BYTES),
            "total_design_days": site::design_days(model).count(),
            "climate": climate.map(|climate| json!({
                "annual_mean_temperature_c": rounded(climate.mean_temperature(), 2),
                "monthly_mean_range_k": rounded(climate.seasonal_swing(), 2),
                "hdd18": climate.heating_degree_days(),
                "cdd10": climate.cooling_degree_days(),
            })),
            "runner_messages": {
                "result": "Success",
                "initial_condition": before.map_or("The model had no site.".into(), |name| format!("The site was {name}.")),
                "final_condition": format!("{summary}."),
                "info": info,
                "warnings": warnings,
            },
        });
        Ok((summary, reply))
    }
}

/// The letter rests on a year's rain, which most EPWs have only in part or not at all. So that
/// comes from the nearest station that has been classed.
pub fn look_up_zone(call: &Call, files: &SiteFiles) -> Result<(ClimateZone, String)> {
    if let Some(zone) = files.stat.as_ref().and_then(|(_, stat)| stat.climate_zone) {
        return Ok((zone, "the STAT file".into()));
    }
    let number = files.climate.as_ref().map(ClimateZone::number_for);
    let Some((number, (near, moisture))) =
        number.zip(stations(call)?.moisture_near(files.weather.location.place()))
    else {
        refuse!(
            "The climate zone is unknown: no STAT file states it, and it cannot be worked out from \
             this weather, which must cover a year. Give climate_zone, such as 5A."
        );
    };
    let (zone, distance) = (moisture.renumbered(number), near.kilometres.unwrap_or_default());
    let letter = format!(", with the moisture of {}, {distance:.0} km away", near.station.city);
    let has_letter = matches!(zone, ClimateZone::Ashrae(_, Some(_)));
    Ok((zone, format!("the EPW's degree days{}", if has_letter { &letter } else { "" })))
}
