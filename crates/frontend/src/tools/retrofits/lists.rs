//! The catalogue: the built-in measures, and then those of one of the operator's folders.

use bem_retrofit::{CATALOGUE, Entry};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::measures::gems;
use crate::measures::library::{Library, Listed};
use crate::tools::{Effect, Group, Tool, given, page, page_size};
use crate::words::{clipped, fitting, shown};

/// It leaves room for the marks of missing gems.
const PAGE_BYTES: usize = 8000;

/// List the built-in retrofits and the measures in COMMON_MEASURES_DIR.
///
/// apply_measure, list_measure_arguments and workflows take any by its name.
///
/// Topics: ready-made energy conservation measures, ECMs, catalogue, library, efficiency upgrades
/// available.
#[derive(Deserialize, JsonSchema)]
pub struct ListCommonMeasures {
    /// Such as envelope, loads, hvac, thermostat or reporting.
    ///
    /// In short: As envelope or hvac.
    category: Option<String>,
    #[serde(default)]
    offset: usize,
    /// 0 for all.
    ///
    /// Without it, a page.
    max_results: Option<usize>,
}

crate::register_tool!(ListCommonMeasures);

impl Tool for ListCommonMeasures {
    const NAME: &str = "list_common_measures";
    const GROUP: Group = Group::Retrofits;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        list(call, Library::Common, self).await
    }
}

/// List and describe the built-in upgrades and the measures in COMSTOCK_MEASURES_DIR.
///
/// In short: List the built-in upgrades and installed ComStock measures.
///
/// Topics: ready-made energy conservation measures, ECMs.
#[derive(Deserialize, JsonSchema)]
pub struct ListComstockMeasures {
    /// baseline, upgrade, setup or other.
    category: Option<String>,
    #[serde(default)]
    offset: usize,
    /// 0 for all.
    ///
    /// Without it, a page.
    max_results: Option<usize>,
}

crate::register_tool!(ListComstockMeasures);

impl Tool for ListComstockMeasures {
    const NAME: &str = "list_comstock_measures";
    const GROUP: Group = Group::Retrofits;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let Self { category, offset, max_results } = self;
        list(call, Library::Comstock, ListCommonMeasures { category, offset, max_results }).await
    }
}

async fn list(call: &Call, library: Library, asked: ListCommonMeasures) -> Result<Value> {
    let category = given(asked.category).map(|word| word.trim().to_lowercase());
    if let Some(word) = category.as_deref().filter(|word| !library.categories().contains(word)) {
        let known = library.categories().join(", ");
        refuse!("category must be one of {known}, not {:?}.", clipped(word, 80));
    }
    let found = call.blocking(move |call| library.list(call)).await?;
    let own = CATALOGUE.iter().map(|entry| (built_in(library, entry), None));
    let others = found.iter().map(|measure| (scripted(library, measure), Some(&measure.folder)));
    let wanted =
        own.chain(others).filter(|(row, _)| category.iter().all(|it| row["category"] == **it));
    let (all, folders): (Vec<_>, Vec<_>) = wanted.unzip();
    let rest = all.get(asked.offset..).unwrap_or_default();
    let mut rows = match asked.max_results {
        Some(most) => rest[..page_size(most).min(rest.len())].to_vec(),
        None => fitting(rest, PAGE_BYTES).to_vec(),
    };
    let folders = folders.into_iter().skip(asked.offset).take(rows.len());
    let missing = gems::missing(call, folders.map(|folder| folder.cloned()).collect()).await;
    for (row, gems) in rows.iter_mut().zip(missing.iter().flatten()).filter(|it| !it.1.is_empty()) {
        row["missing_gems"] = json!(gems);
    }
    let next = asked.offset.saturating_add(rows.len());
    let mut reply = page("measures", rows, all.len());
    if next < all.len() {
        reply["next_offset"] = next.into();
    }
    if let Err(failure) = missing {
        reply["warnings"] =
            json!([format!("No worker could say which gems are missing. {failure}")]);
    }
    Ok(reply)
}

fn built_in(library: Library, entry: &Entry) -> Value {
    let category = match library {
        Library::Common => entry.category.name(),
        Library::Comstock => if entry.is_tool { "other" } else { "upgrade" }.into(),
    };
    let mut row = json!({
        "name": entry.name,
        "category": category,
        "display_name": entry.title,
        "num_arguments": entry.signature().arguments().count(),
        "built_in": true,
    });
    if library == Library::Comstock {
        row["description"] = entry.summary().into();
    }
    row
}

fn scripted(library: Library, measure: &Listed) -> Value {
    let mut row = json!({
        "name": measure.name,
        "category": measure.category,
        "display_name": clipped(&measure.display_name, 100),
        "num_arguments": measure.arguments,
    });
    if library == Library::Comstock {
        row["description"] = clipped(&measure.description, 200).into();
    }
    if measure.needs_its_path {
        row["measure_dir"] = shown(measure.folder.path()).into();
    }
    row
}
