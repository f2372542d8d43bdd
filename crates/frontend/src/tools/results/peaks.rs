//! The highest heating and cooling loads, and what they are made of.

use bem_results::{LoadComponent, Peak, PeakLoads, Sql, ZoneLoad};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::listing::{REPLY_BYTES, Window};
use super::simulated;
use crate::call::Call;
use crate::failure::Result;
use crate::tools::{Effect, Group, Tool};
use crate::words::{merged, rounded};

const BASIS: &str = "Sensible heat that the HVAC gave or took in the weather run, with zone multipliers. Components sum to their peak. The building's is net of zones that got the opposite then. Each zone is at its own time of peak.";

/// Get a run's peak heating and cooling loads by cause and zone, beside the design loads, with what
/// looks wrong.
///
/// In short: Get a run's peak heating and cooling loads by cause and zone.
///
/// Topics: what drives the peak, load components, contribution of sun, solar, people, walls,
/// windows, infiltration, heat gain and loss breakdown, when is the peak.
#[derive(Deserialize, JsonSchema)]
pub struct AnalyzePeakLoads {
    /// Else the last.
    run_id: Option<String>,
    #[serde(flatten)]
    window: Window,
}

crate::register_tool!(AnalyzePeakLoads);

impl Tool for AnalyzePeakLoads {
    const NAME: &str = "analyze_peak_loads";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const PAGE: Option<&str> = Some(crate::tools::views::PEAK_LOADS_VIEWER);

    async fn run(self, call: &Call) -> Result<Value> {
        let window = self.window;
        call.read_run(self.run_id, move |_, sql, _| reply(sql, window)).await
    }
}

pub(super) fn reply(sql: &Sql, window: Window) -> Result<Value> {
    let loads = PeakLoads::read(sql)?;
    let (mut reply, mut lengths) = (json!({}), Vec::new());
    for (key, peak) in [("cooling", &loads.cooling), ("heating", &loads.heating)] {
        let zones = peak.as_ref().map_or(&[][..], |peak| &peak.zones);
        let listed = window.of(zones.len(), REPLY_BYTES / 6, &mut |place| {
            let zone = &zones[place];
            json!({
                "zone_name": zone.zone,
                "peak_w": rounded(zone.watts, 1),
                "peak_w_per_m2": zone.watts_per_m2().map(|intensity| rounded(intensity, 1)),
                "floor_area_m2": rounded(zone.area_m2, 2),
                "multiplier": zone.multiplier as i64,
                "peak_timestamp": zone.time,
                "components": components(&zone.components, zone.watts),
            })
        });
        lengths.push((key, zones.len(), listed.len()));
        reply[key] = facility(&loads, key, peak.as_ref());
        reply[key]["zones"] = listed.into();
    }
    for (key, sized) in
        [("sizing_cooling", &loads.sizing.cooling), ("sizing_heating", &loads.sizing.heating)]
    {
        let mut sized: Vec<_> = sized.iter().collect();
        sized.sort_by(|a, b| b.design_w.total_cmp(&a.design_w));
        let listed =
            window.of(sized.len(), REPLY_BYTES / 12, &mut |place| design_load(sized[place]));
        lengths.push((key, sized.len(), listed.len()));
        reply[key] = listed.into();
    }
    let about = json!({
        "total_floor_area_m2": rounded(loads.floor_area_m2, 2),
        "flags": loads.flags,
        "basis": BASIS,
        "simulated": simulated(&loads.simulated),
    });
    Ok(merged(merged(reply, about), window.rest(&lengths)))
}

fn facility(loads: &PeakLoads, mode: &str, peak: Option<&Peak>) -> Value {
    let reason = match loads.simulated.has_weather() {
        true => format!("No zone got any {mode}."),
        false => format!(
            "The run had no weather period; sizing_{mode} has the design loads. Run with annual=true."
        ),
    };
    let intensity =
        peak.filter(|_| loads.floor_area_m2 > 0.0).map(|peak| peak.watts / loads.floor_area_m2);
    json!({
        "available": peak.is_some(),
        "unavailable_reason": peak.is_none().then_some(reason),
        "peak_w": peak.map(|peak| rounded(peak.watts, 1)),
        "peak_w_per_m2": intensity.map(|intensity| rounded(intensity, 1)),
        "peak_timestamp": peak.map(|peak| &peak.time),
        "components": peak.map_or(json!([]), |peak| components(&peak.components, peak.watts)),
    })
}

fn components(components: &[LoadComponent], peak: f64) -> Value {
    let each = components.iter().map(|LoadComponent { name, watts }| {
        json!({ "name": name, "value_w": rounded(*watts, 1), "percent": rounded(watts / peak * 100.0, 1) })
    });
    each.collect()
}

fn design_load(load: &ZoneLoad) -> Value {
    json!({
        "zone_name": load.zone,
        "calculated_load_w": rounded(load.calculated_w, 1),
        "user_load_w": rounded(load.design_w, 1),
        "load_w_per_m2": load.design_w_m2.map(|intensity| rounded(intensity, 1)),
        "design_day": load.design_day,
        "peak_timestamp": load.time,
    })
}
