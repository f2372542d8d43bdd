//! The outdoor air that a space type needs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bem_document::units::{CFM, SQUARE_FOOT};
use bem_document::{Rejected, reject};
use bem_standards::{Code, Row, Template};

use super::Share;
use super::prototype::parsed;

static CATEGORIES: LazyLock<BTreeMap<String, Vec<String>>> =
    LazyLock::new(|| parsed(include_str!("../../data/ventilation.toml")));

/// In m3/s. The two add up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OutdoorAir {
    pub per_person: f64,
    pub per_m2: f64,
}

/// By Standard 62.1 of the template's year, or of the first later year that has the category.
pub fn outdoor_air(code: Code, share: &Share) -> Result<OutdoorAir, Rejected> {
    let Some(category) = share.ventilation else {
        return Ok(OutdoorAir { per_person: 0.0, per_m2: share.outdoor_l_s_m2 / 1000.0 });
    };
    let is_it = |row: &Row| {
        let own = row.text("ventilation_secondary_space_type");
        CATEGORIES[category].iter().any(|name| name.eq_ignore_ascii_case(own))
    };
    for year in Template::YEARS.into_iter().filter(|year| *year >= code.template.year()) {
        let table = code.standards.table(&format!("level_3_ventilation_62_1_{year}"))?;
        if let Some(row) = table.rows().find(is_it) {
            let rate = |column| row.number(column).unwrap_or(0.0) * CFM;
            return Ok(OutdoorAir {
                per_person: rate("ventilation_rate_occupant"),
                per_m2: rate("ventilation_rate_area") / SQUARE_FOOT,
            });
        }
    }
    reject!("Standard 62.1-{} has no outdoor air rate for a {category}.", code.template.year())
}
