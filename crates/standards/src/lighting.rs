//! Allowed lighting power.

use bem_document::Rejected;
use bem_document::units::SQUARE_FOOT;

use crate::{Code, Row};

#[derive(Clone, Debug, PartialEq)]
pub struct Lighting {
    pub name: String,
    pub w_per_m2: f64,
    pub source: String,
}

impl Lighting {
    fn of(row: Row) -> Option<Self> {
        let name = match row.text("lighting_secondary_space_type") {
            "" | "General" => row.text("lighting_primary_space_type").into(),
            second => format!("{}: {second}", row.text("lighting_primary_space_type")),
        };
        let w_per_m2 = row.number("lighting_power_density")? / SQUARE_FOOT;
        Some(Self { name, w_per_m2, source: row.source() })
    }
}

impl Code<'_> {
    /// By the building area method. The letter case of the names varies between editions.
    pub fn building_lighting(self) -> Result<Vec<Lighting>, Rejected> {
        let (year, suffix) = (self.template.year(), self.template.suffix());
        let table = self.standards.table(&format!("level_3_lighting_90_1_{year}{suffix}"))?;
        Ok(table.rows().filter(|row| row.text("method") == "BA").filter_map(Lighting::of).collect())
    }
}
