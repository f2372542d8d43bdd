//! Runs side by side.

mod causes;
mod deltas;

use std::collections::HashSet;

use bem_results::units::{KBTU_FT2_PER_MJ_M2, KBTU_PER_GJ};
use bem_results::{Figures, Peak, Rates, ZoneLoad, change};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::summary::EUI_BASIS;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::runs::Ended;
use crate::tools::{Effect, Group, Tool, given};
use crate::words::{clipped, merged, rounded};

const MAX_RUNS: usize = 20;

/// Compare runs with a baseline: energy, loads, peaks, unmet hours, cost and carbon, and how their
/// models, weather and engines differ.
///
/// In short: Compare runs with a baseline: energy, peaks, unmet hours, cost and carbon.
///
/// Topics: savings, saved, before and after, proposed versus base case, difference, side by side,
/// percent better, which option uses less, did it make a difference, help, improve, worth it, two
/// results.
#[derive(Deserialize, JsonSchema)]
pub struct CompareRuns {
    /// Else the first of run_ids.
    baseline_run_id: Option<String>,
    /// Else the last run.
    retrofit_run_id: Option<String>,
    #[serde(default)]
    run_ids: Vec<String>,
    /// By fuel, as {"Electricity": "0.12/kWh", "Natural Gas": "1.1/therm"}.
    ///
    /// In short: As {"Electricity": "0.12/kWh"}.
    prices: Option<Map<String, Value>>,
    /// The same in kg CO2e.
    emission_factors: Option<Map<String, Value>>,
}

crate::register_tool!(CompareRuns);

impl Tool for CompareRuns {
    const NAME: &str = "compare_runs";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let rates =
            [rates("prices", self.prices)?, rates("emission_factors", self.emission_factors)?];
        let has_a_baseline =
            given(self.baseline_run_id.clone()).is_some() || !self.run_ids.is_empty();
        let named = [self.baseline_run_id, self.retrofit_run_id]
            .into_iter()
            .chain(self.run_ids.into_iter().map(Some));
        let mut ids: Vec<_> = named.filter_map(given).map(Some).collect();
        match ids.len() {
            _ if !has_a_baseline || ids.is_empty() => {
                refuse!("baseline_run_id or run_ids is required. list_runs shows the runs.")
            }
            1 => ids.push(None),
            2..=MAX_RUNS => {}
            _ => refuse!("At most {MAX_RUNS} runs can be compared at once."),
        }
        let (mut runs, mut seen) = (Vec::new(), HashSet::new());
        for id in ids {
            let ended = call.ended_run(id).await?;
            // A run may be compared with itself, but is listed no more than that.
            if seen.insert(ended.run.run_id) || runs.len() == 1 {
                runs.push(ended);
            }
        }
        call.blocking(move |call| compare(call, &runs, &rates)).await
    }
}

fn rates(argument: &'static str, given: Option<Map<String, Value>>) -> Result<Option<Rates>> {
    let text = |rate: &Value| rate.as_str().map_or_else(|| rate.to_string(), String::from);
    let parse = |given: Map<_, _>| {
        Rates::parse(argument, given.iter().map(|(fuel, rate): (&String, _)| (&**fuel, text(rate))))
    };
    Ok(given.filter(|given| !given.is_empty()).map(parse).transpose()?)
}

fn compare(call: &Call, runs: &[Ended], rates: &[Option<Rates>; 2]) -> Result<Value> {
    let read = |ended: &Ended| Ok(Figures::read(&ended.sql()?)?);
    let figures = runs.iter().map(read).collect::<Result<Vec<_>>>()?;
    if let Some(odd) = figures.iter().position(|other| !other.covers_the_same_as(&figures[0])) {
        let [baseline, other] =
            [0, odd].map(|place| (runs[place].run.run_id, figures[place].coverage()));
        refuse!(
            "The run {} covered {} and the run {} {}, so their difference is no saving. Run both with annual=true.",
            baseline.0,
            baseline.1,
            other.0,
            other.1
        );
    }
    let measured =
        figures.iter().map(|figures| measures(figures, rates)).collect::<Result<Vec<_>>>()?;
    let mut causes = causes::Baseline::new(&runs[0], runs.len());
    let mut described = Vec::new();
    for (place, (ended, own)) in runs.iter().zip(&measured).enumerate() {
        let values = own.iter().map(|&(key, value)| (key, value.map(|value| rounded(value, 2))));
        let mut entry =
            merged(json!({ "run_id": ended.run.run_id, "name": ended.run.name }), values.collect());
        if place > 0 {
            let changes = measured[0].iter().zip(own).filter_map(|(&(key, before), &(_, after))| {
                let (delta, percent) = change(before?, after?);
                Some((key, json!({ "delta": rounded(delta, 2), "delta_pct": percent.map(|percent| rounded(percent, 2)) })))
            });
            entry["change"] = changes.collect();
            entry["differences"] = causes.differences(call, ended);
        }
        entry["warnings"] =
            ended.warnings().iter().take(3).map(|warning| clipped(warning, 200)).collect();
        described.push(entry);
    }
    let others = described.split_off(2);
    let of_retrofit = |key: &str, part: &str| described[1]["change"][key][part].clone();
    let reply = json!({
        "baseline": described[0],
        "retrofit": described[1],
        "delta_eui_kBtu_ft2": of_retrofit("eui_kBtu_ft2", "delta"),
        "delta_eui_pct": of_retrofit("eui_kBtu_ft2", "delta_pct"),
        "delta_unmet_hours": of_retrofit("unmet_hours", "delta"),
    });
    let about = json!({
        "other_runs": others,
        "simulated": figures[0].summary.simulated.to_string(),
        "basis": format!(
            "A delta is the run less the baseline. Energy is in kBtu and water in gallons. EUI is {EUI_BASIS}. Unmet hours are occupied, heating plus cooling. Loads are the zones' sensible ones. Cost and carbon count electricity as bought, less exports, and no fixed or demand charges."
        ),
    });
    Ok(merged(merged(reply, deltas::by_end_use(&figures[0], &figures[1])), about))
}

/// The same keys for every run.
fn measures(
    figures: &Figures,
    [prices, factors]: &[Option<Rates>; 2],
) -> Result<Vec<(&'static str, Option<f64>)>> {
    let Figures { summary, loads, peaks, .. } = figures;
    let (energy, kbtu) = (summary.energy.as_ref(), |gj: f64| gj * KBTU_PER_GJ);
    let peak = |peak: &Option<Peak>| {
        summary.simulated.has_weather().then(|| peak.as_ref().map_or(0.0, |peak| peak.watts / 1e3))
    };
    let design =
        |zones: &[ZoneLoad]| zones.iter().map(|zone| zone.design_w / 1e3).reduce(|a, b| a + b);
    let mut measures = vec![
        ("eui_kBtu_ft2", summary.eui().map(|eui| eui * KBTU_FT2_PER_MJ_M2)),
        ("eui_MJ_m2", summary.eui()),
        ("site_energy_kBtu", energy.map(|energy| kbtu(energy.total_site_gj))),
        ("net_site_energy_kBtu", energy.map(|energy| kbtu(energy.net_site_gj))),
        ("unmet_hours", summary.unmet.map(|unmet| unmet.occupied)),
        ("heating_load_kBtu", loads.map(|loads| kbtu(loads.heating_gj))),
        ("cooling_load_kBtu", loads.map(|loads| kbtu(loads.cooling_gj))),
        ("peak_heating_load_kW", peak(&peaks.heating)),
        ("peak_cooling_load_kW", peak(&peaks.cooling)),
        ("sum_of_design_heating_loads_kW", design(&peaks.sizing.heating)),
        ("sum_of_design_cooling_loads_kW", design(&peaks.sizing.cooling)),
        ("peak_electricity_kW", figures.peak_electricity_w.map(|watts| watts / 1e3)),
        ("floor_area_m2", Some(summary.total_area_m2)),
    ];
    for (key, rates) in [("cost", prices), ("carbon_kg", factors)] {
        if let Some(rates) = rates {
            measures.push((key, rates.total(figures)?));
        }
    }
    Ok(measures)
}
