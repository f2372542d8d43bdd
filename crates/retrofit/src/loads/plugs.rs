//! Less power for what is plugged in.

use bem_building::contents::definition;
use bem_building::patterns::Patterns;
use bem_document::{Object, Rejected};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Survey, control, scale};
use crate::{Category, Retrofit, Work};

const EQUIPMENT: Patterns = Patterns("ElectricEquipment");
/// Models count these as electric equipment too.
const HARD_WIRED: [&str; 3] = ["elevator", "escalator", "transformer"];

/// Lower the power of electric equipment, and switch more of it off in empty rooms. Elevators,
/// escalators and transformers are skipped.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReducePlugLoads {
    /// In percent of the present power.
    #[schemars(range(min = 0, max = 100))]
    reduction_percent: f64,
    /// What controlled outlets save besides while a room is empty, in percent.
    #[schemars(range(min = 0, max = 100))]
    vacant_reduction_percent: f64,
}

impl Default for ReducePlugLoads {
    fn default() -> Self {
        Self { reduction_percent: 20.0, vacant_reduction_percent: 0.0 }
    }
}

impl Retrofit for ReducePlugLoads {
    const NAME: &str = "reduce_plug_loads";
    const TITLE: &str = "Lower plug loads";
    const CATEGORY: Category = Category::Loads;
    const SUBJECT: &str = "plug load that these reductions change";

    fn apply(self, work: &mut Work) -> Result<(), Rejected> {
        let is_plugged = |load: Object| EQUIPMENT.has(load) && !is_hard_wired(load);
        let before = Survey::new(work.model, &work.scope, &is_plugged);
        for load in EQUIPMENT.objects(work.model).filter(|load| is_hard_wired(*load)) {
            work.outcome.skip(load, "it is no plug load");
        }
        if self.reduction_percent > 0.0 {
            scale(work, &is_plugged, &|_| Some(1.0 - self.reduction_percent / 100.0), "Reduced")?;
        }
        if self.vacant_reduction_percent > 0.0 {
            let share = 1.0 - self.vacant_reduction_percent / 100.0;
            control(work, &is_plugged, "Controlled", &|it, is_empty| {
                if is_empty { it * share } else { it }
            })?;
        }
        before.report_power(work, &is_plugged, "Plug load");
        Ok(())
    }
}

fn is_hard_wired(load: Object) -> bool {
    let labels = [load.name(), definition(load).name(), load.get("end_use_subcategory")];
    let mut labels = labels.into_iter().flatten().map(|label| label.to_lowercase());
    labels.any(|label| HARD_WIRED.iter().any(|word| label.contains(word)))
}
