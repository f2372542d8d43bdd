//! Energy by end use and fuel.

use bem_results::units::{GALLONS_PER_M3, KBTU_PER_GJ};
use bem_results::{EndUse, EndUses, Simulated, Sql};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Units, simulated};
use crate::call::Call;
use crate::failure::Result;
use crate::runs::Ended;
use crate::tools::{Effect, Group, Tool};
use crate::words::{merged, rounded};

/// Get a finished run's energy by end use and fuel.
///
/// Zeros are left out. Water is a volume, and is given apart from energy.
///
/// Topics: where the energy goes, how much gas or electricity is used for heating, cooling,
/// lighting, fans, pumps, domestic hot water, split, share, biggest consumer.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractEndUseBreakdown {
    /// Else the last.
    run_id: Option<String>,
    /// IP gives kBtu and gallons; SI gives GJ and cubic metres.
    ///
    /// In short: kBtu or GJ.
    #[serde(default = "Units::ip")]
    units: Units,
}

crate::register_tool!(ExtractEndUseBreakdown);

impl Tool for ExtractEndUseBreakdown {
    const NAME: &str = "extract_end_use_breakdown";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_run(self.run_id, move |ended, sql, _| breakdown(ended, sql, self.units)).await
    }
}

fn breakdown(ended: &Ended, sql: &Sql, units: Units) -> Result<Value> {
    let (period, EndUses { uses, total }) = (Simulated::read(sql)?, EndUses::read(sql)?);
    let (energy_unit, per_gj, water_unit, per_m3) = match units {
        Units::Ip => ("kBtu", KBTU_PER_GJ, "gal", GALLONS_PER_M3),
        Units::Si => ("GJ", 1.0, "m3", 1.0),
    };
    let decimals = if per_gj == 1.0 { 5 } else { 2 };
    let fuels = |end_use: &EndUse| -> Value {
        let fuels = end_use.fuels_gj.iter();
        fuels
            .map(|(fuel, gj)| (fuel.clone(), json!(rounded(gj * per_gj, decimals))))
            .collect::<Map<_, _>>()
            .into()
    };
    let with_energy = uses.iter().filter(|end_use| !end_use.fuels_gj.is_empty());
    let with_water = uses.iter().filter(|end_use| end_use.water_m3 != 0.0);
    let water = |end_use: &EndUse| json!(rounded(end_use.water_m3 * per_m3, 2));
    Ok(json!({
        "simulated": simulated(&period),
        "end_uses": with_energy.map(|end_use| merged(json!({ "name": end_use.name }), fuels(end_use))).collect::<Value>(),
        "totals": fuels(&total),
        "units": energy_unit,
        "water": {
            "units": water_unit,
            "total": water(&total),
            "end_uses": with_water.map(|end_use| (end_use.name.clone(), water(end_use))).collect::<Map<_, _>>(),
        },
        "units_note": format!("Energy is in {energy_unit}; water is in {water_unit}."),
        "source": "AnnualBuildingUtilityPerformanceSummary / End Uses",
        "warnings": ended.warnings(),
    }))
}
