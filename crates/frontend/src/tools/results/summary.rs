//! A run's headline figures.

use bem_results::units::{FT2_PER_M2, KBTU_FT2_PER_MJ_M2, KBTU_PER_GJ};
use bem_results::{Energy, Sql, Summary};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::simulated;
use crate::call::Call;
use crate::failure::Result;
use crate::runs::{Ended, Headline, layout};
use crate::tools::{Effect, Group, Tool};
use crate::words::{rounded, shown};

pub(super) const EUI_BASIS: &str = "total site energy over total building area, for one year";
const UNMET_BASIS: &str = "hours in which any zone missed its setpoint while occupied";

/// Get a finished run's EUI, total site energy, floor area and unmet hours, with their basis and
/// any reason to doubt them. Only a run of one whole year has an EUI.
///
/// In short: Get a run's EUI, site energy, floor area and unmet hours.
///
/// Topics: energy use intensity, kBtu per square foot, kWh per square metre, total annual energy
/// consumption, headline results, bottom line, how did it perform, hours a year missing setpoint,
/// not met, comfort, how much energy.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractSummaryMetrics {
    /// Else the last.
    run_id: Option<String>,
    /// Also give the figures that the EUI is computed from, under metrics.raw.
    ///
    /// In short: Inputs of the EUI.
    #[serde(default)]
    include_raw: bool,
}

crate::register_tool!(ExtractSummaryMetrics);

impl Tool for ExtractSummaryMetrics {
    const NAME: &str = "extract_summary_metrics";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_run(self.run_id, move |ended, sql, _| {
            summary_metrics(ended, sql, self.include_raw)
        })
        .await
    }
}

fn summary_metrics(ended: &Ended, sql: &Sql, include_raw: bool) -> Result<Value> {
    let (Ended { run, folder }, summary) = (ended, Summary::read(sql)?);
    let headline = Headline::from(&summary);
    let (energy, unmet) = (summary.energy.as_ref(), summary.unmet);
    let intensity = |eui: Option<f64>, factor: f64| eui.map(|eui| rounded(eui * factor, 3));
    let mut metrics = json!({
        "total_site_energy": total_site_energy(energy),
        "unmet_hours": unmet.map(|unmet| unmet.occupied),
        "unmet_hours_heating": headline.unmet_hours_heating,
        "unmet_hours_cooling": headline.unmet_hours_cooling,
        "unmet_hours_basis": UNMET_BASIS,
        "unmet_hours_heating_all_hours": unmet.and_then(|unmet| unmet.heating),
        "unmet_hours_cooling_all_hours": unmet.and_then(|unmet| unmet.cooling),
        "eui_MJ_m2": headline.eui_mj_m2,
        "eui_kBtu_ft2": headline.eui_kbtu_ft2,
        "eui_basis": EUI_BASIS,
        "net_site_energy_GJ": energy.map(|energy| rounded(energy.net_site_gj, 5)),
        "net_eui_MJ_m2": intensity(summary.net_eui(), 1.0),
        "net_eui_kBtu_ft2": intensity(summary.net_eui(), KBTU_FT2_PER_MJ_M2),
        "eui_per_conditioned_area_MJ_m2": intensity(summary.conditioned_eui(), 1.0),
        "total_building_area_m2": rounded(summary.total_area_m2, 2),
        "total_building_area_ft2": rounded(summary.total_area_m2 * FT2_PER_M2, 1),
        "conditioned_area_m2": rounded(summary.conditioned_area_m2, 2),
    });
    if include_raw {
        metrics["raw"] = raw(&summary, &headline);
    }
    let tables = folder.join(layout::TABLES);
    Ok(json!({
        "paths": {
            "run_dir": run.run_dir,
            "sql": shown(&folder.join(layout::SQL)),
            "html": tables.exists().then(|| shown(&tables)),
        },
        "simulated": simulated(&summary.simulated),
        "metrics": metrics,
        "rating": run.course.verdict.as_ref().map(|verdict| verdict.rating),
        "warnings": ended.warnings(),
        "energyplus": run.provenance.energyplus,
    }))
}

fn total_site_energy(energy: Option<&Energy>) -> Value {
    let detail = energy.map(|Energy { total_site_cell: cell, .. }| {
        json!({
            "value": cell.value.parse::<f64>().ok(),
            "units": cell.units,
            "report_name": "AnnualBuildingUtilityPerformanceSummary",
            "table_name": "Site and Source Energy",
            "row_name": "Total Site Energy",
            "column_name": cell.column,
        })
    });
    json!({
        "value": energy.map(|energy| rounded(energy.total_site_gj, 5)),
        "units": energy.map(|_| "GJ"),
        "kbtu": energy.map(|energy| rounded(energy.total_site_gj * KBTU_PER_GJ, 2)),
        "source": energy.map(|_| "sql"),
        "detail": detail,
    })
}

fn raw(summary: &Summary, headline: &Headline) -> Value {
    json!({
        "unmet": { "heating": headline.unmet_hours_heating, "cooling": headline.unmet_hours_cooling, "source": "sql" },
        "eui": {
            "total_site_energy": headline.total_site_energy_gj,
            "total_site_energy_units": "GJ",
            "total_building_area": rounded(summary.total_area_m2, 2),
            "total_building_area_units": "m2",
            "computed_eui": summary.eui().map(|eui| rounded(eui / 1000.0, 6)),
            "computed_eui_units": "GJ/m2",
            "eui_MJ_m2": headline.eui_mj_m2,
            "eui_kBtu_ft2": headline.eui_kbtu_ft2,
            "source": "sql",
        },
    })
}
