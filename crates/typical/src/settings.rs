//! How a typical building is simulated.

use bem_building::site::{Control, Ground, set_control};
use bem_building::{add, set};
use bem_document::{Document, Rejected, rounded};
use bem_weather::{Climate, Epw};
use serde_json::json;

/// Appendix G counts an hour as unmet beyond 1 F.
const UNMET_TOLERANCE_K: f64 = 0.556;

/// A year in steps of 15 minutes, as in the prototypes.
pub(crate) fn for_a_new_building(model: &mut Document, is_urban: bool) -> Result<(), Rejected> {
    let control = Control {
        run_for_sizing_periods: Some(false),
        run_for_weather_file: Some(true),
        timesteps_per_hour: (model.count("OS:Timestep") == 0).then_some(4),
        ..Control::default()
    };
    set_control(model, control)?;
    if model.count("OS:RunPeriod") == 0 {
        let year = json!({
            "begin_month": 1, "begin_day_of_month": 1, "end_month": 12, "end_day_of_month": 31,
        });
        add(model, "OS:RunPeriod", "Run Period 1", year)?;
    }
    let terrain = json!({ "terrain": if is_urban { "City" } else { "Suburbs" } });
    match model.first("OS:Site").map(|site| site.id) {
        Some(site) => set(model, site, terrain),
        None => add(model, "OS:Site", "Site 1", terrain).map(drop),
    }
}

pub(crate) fn for_systems(model: &mut Document) -> Result<(), Rejected> {
    let control = Control {
        do_zone_sizing: Some(true),
        do_system_sizing: Some(model.count("OS:AirLoopHVAC") > 0),
        do_plant_sizing: Some(model.count("OS:PlantLoop") > 0),
        ..Control::default()
    };
    set_control(model, control)?;
    if model.count("OS:OutputControl:ReportingTolerances") == 0 {
        let tolerances = json!({
            "tolerance_for_time_heating_setpoint_not_met": UNMET_TOLERANCE_K,
            "tolerance_for_time_cooling_setpoint_not_met": UNMET_TOLERANCE_K,
        });
        add(model, "OS:OutputControl:ReportingTolerances", "", tolerances)?;
    }
    Ok(())
}

/// The engine takes the ground under an F-factor slab from the weather file, so the model states it
/// only where that file does not. Returns the temperature that it then has, in °C.
pub fn supply_ground(model: &mut Document, weather: &Epw) -> Result<Option<f64>, Rejected> {
    if Ground::FcFactor.in_weather(weather).is_some() || Ground::FcFactor.in_model(model).is_some()
    {
        return Ok(None);
    }
    let mean = Climate::of(weather).map(|it| rounded(it.mean_temperature(), 1));
    mean.map(|mean| Ground::FcFactor.set(model, [mean; 12]).map(|()| mean)).transpose()
}
