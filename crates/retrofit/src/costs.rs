//! What the engine's life-cycle cost report goes by.

use bem_building::patterns::says;
use bem_building::{add, handle, set, spaces};
use bem_document::units::SQUARE_FOOT;
use bem_document::{Object, Rejected};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{Category, Limit, Reach, Retrofit, Work};

const COST: &str = "OS:LifeCycleCost";
const PARAMETERS: &str = "OS:LifeCycleCost:Parameters";
/// The SDK allows no longer one in an analysis by the federal (FEMP) rules.
const LONGEST_FEDERAL_STUDY: u32 = 25;
const FEDERAL_DISCOUNT_RATE: f64 = 0.03;

/// Set the study period of the life-cycle cost report.
///
/// Topics: LCC, years, economic analysis.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct SetLifecycleCostParams {
    /// In years.
    #[schemars(range(min = 1, max = 100))]
    study_period: u32,
}

impl Default for SetLifecycleCostParams {
    fn default() -> Self {
        Self { study_period: 25 }
    }
}

impl Retrofit for SetLifecycleCostParams {
    const NAME: &str = "set_lifecycle_cost_params";
    const TITLE: &str = "Set life-cycle cost parameters";
    const CATEGORY: Category = Category::Cost;
    const SUBJECT: &str = "life-cycle costs";
    const LIMITS: &[Limit] = &[];
    const NEEDS_OSM: bool = true;
    const IS_TOOL: bool = true;

    fn apply(self, Work { model, outcome, .. }: &mut Work) -> Result<(), Rejected> {
        const PERIOD: &str = "length_of_study_period_in_years";
        let (id, before) = match model.first(PARAMETERS) {
            Some(own) => (own.id, own.number(PERIOD)),
            None => (add(model, PARAMETERS, "", json!({}))?, None),
        };
        if before == Some(self.study_period.into()) {
            outcome.skip(model.object(id), "it has that study period already");
            return Ok(());
        }
        set(model, id, json!({ PERIOD: self.study_period }))?;
        if self.study_period > LONGEST_FEDERAL_STUDY
            && says(model.object(id), "analysis_type", "FEMP")
        {
            let rate =
                model.object(id).number("real_discount_rate").unwrap_or(FEDERAL_DISCOUNT_RATE);
            set(model, id, json!({ "analysis_type": "Custom", "real_discount_rate": rate }))?;
            outcome.note(format!(
                "A FEMP analysis runs for at most {LONGEST_FEDERAL_STUDY} years, so it is now a \
                 custom one, with a real discount rate of {rate}."
            ));
        }
        outcome.changed(model.object(id), "Study period", "years", before, self.study_period);
        Ok(())
    }
}

/// Add construction and yearly maintenance costs by floor area to the life-cycle cost report.
///
/// In short: Add life-cycle costs by floor area.
///
/// Topics: dollars per square foot, capital, construction, maintenance.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct AddCostPerFloorArea {
    /// In USD/ft2, paid again after each expected_life.
    ///
    /// In short: USD/ft2.
    #[schemars(range(min = 0, max = 100_000))]
    material_cost: f64,
    /// In USD/ft2 a year.
    #[schemars(range(min = 0, max = 100_000))]
    om_cost: f64,
    /// In years.
    #[schemars(range(min = 1, max = 100))]
    expected_life: u32,
    /// A name for the costs.
    lcc_name: String,
    /// Remove the earlier costs of the building, or of these spaces.
    ///
    /// In short: Earlier costs.
    remove_existing: bool,
}

impl Default for AddCostPerFloorArea {
    fn default() -> Self {
        Self {
            material_cost: 0.0,
            om_cost: 0.0,
            expected_life: 20,
            lcc_name: "Building - Life Cycle Costs".into(),
            remove_existing: true,
        }
    }
}

impl Retrofit for AddCostPerFloorArea {
    const NAME: &str = "add_cost_per_floor_area";
    const TITLE: &str = "Add costs by floor area";
    const CATEGORY: Category = Category::Cost;
    const SUBJECT: &str = "floor area";
    const NEEDS_OSM: bool = true;
    const IS_TOOL: bool = true;

    fn apply(self, Work { model, scope, outcome, .. }: &mut Work) -> Result<(), Rejected> {
        let mut rooms = spaces(model);
        rooms.retain(|it| it.is_part_of_floor_area() && scope.reach(it.object.id) == Reach::All);
        let area: f64 =
            rooms.iter().map(|it| it.size().floor_area_m2.unwrap_or(0.0) * it.multiplier).sum();
        let (item_type, items): (_, Vec<_>) = match scope.is_whole() {
            true => ("Building", model.of_type("OS:Building").map(|it| it.id).collect()),
            false => ("Space", rooms.iter().map(|it| it.object.id).collect()),
        };
        let costs = [
            ("Construction", self.material_cost, self.expected_life),
            ("Maintenance", self.om_cost, 1),
        ];
        for item in items.into_iter().filter(|_| area > 0.0) {
            let earlier = model.object(item).pointed_at_by(COST, "item_name");
            let earlier: Vec<_> =
                earlier.iter().filter(|_| self.remove_existing).map(|it| it.id).collect();
            for id in earlier {
                outcome.changed(
                    model.object(id),
                    "Earlier cost",
                    "",
                    stated(model.object(id)),
                    "removed",
                );
                model.remove(id);
            }
            for (category, cost, years) in costs.into_iter().filter(|it| it.1 > 0.0) {
                let fields = json!({
                    "category": category,
                    "item_type": item_type,
                    "item_name": handle(model, item),
                    "cost": cost / SQUARE_FOOT,
                    "cost_units": "CostPerArea",
                    "repeat_period_years": years,
                });
                let id = add(model, COST, &format!("{} {category}", self.lcc_name.trim()), fields)?;
                outcome.changed(model.object(id), &format!("{category} cost"), "USD/ft2", (), cost);
            }
            if !outcome.is_applied() {
                outcome.skip(model.object(item), "material_cost and om_cost are both 0");
            }
        }
        outcome.overall("Added first cost", "USD", 0, self.material_cost / SQUARE_FOOT * area);
        outcome.overall("Added yearly cost", "USD", 0, self.om_cost / SQUARE_FOOT * area);
        Ok(())
    }
}

fn stated(cost: Object) -> String {
    let [amount, units] = ["cost", "cost_units"].map(|key| cost.get(key).unwrap_or_default());
    format!("{amount} ({units})")
}
