//! Allowed lighting power.

use std::sync::Arc;

use bem_document::{Rejected, clipped, did_you_mean, reject};

use crate::units::SQUARE_FOOT;
use crate::{Code, Row, Table};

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
    fn lighting_table(self) -> Result<(String, Arc<Table>), Rejected> {
        let (year, suffix) = (self.template.year(), self.template.suffix());
        let name = format!("level_3_lighting_90_1_{year}{suffix}");
        self.standards.table(&name).map(|table| (name, table))
    }

    /// By the building area method. The letter case of the names varies between editions.
    pub fn building_lighting(self) -> Result<Vec<Lighting>, Rejected> {
        let (_, table) = self.lighting_table()?;
        Ok(table.rows().filter(|row| row.text("method") == "BA").filter_map(Lighting::of).collect())
    }

    /// For one of the package's generic space types, such as `office` or `corridor`.
    pub fn space_lighting(self, space_type: &str) -> Result<Lighting, Rejected> {
        let types = self.standards.table("level_1_space_types")?;
        let name = |row: Row<'_>| row.text("space_type_name").to_owned();
        let Some(own) = types.rows().find(|row| name(*row).eq_ignore_ascii_case(space_type)) else {
            let hint = did_you_mean(space_type, types.rows().map(name));
            reject!("The standards data has no space type {:?}.{hint}", clipped(space_type, 100))
        };
        let (table_name, table) = self.lighting_table()?;
        let links = self.standards.table("level_2_lighting_space_types")?;
        let wanted = own.text("lighting_space_type_name");
        let link = links.rows().find(|row| {
            row.text("lighting_space_type_name") == wanted
                && row.text("level_3_lighting_code_definition_table") == table_name
        });
        // The id is a row's position, from 1.
        let id = link.and_then(|link| link.number("level_3_lighting_code_definition_id"));
        match id.and_then(|id| Lighting::of(table.rows().nth((id as usize).checked_sub(1)?)?)) {
            Some(lighting) => Ok(lighting),
            None => reject!("{} allows no lighting power for {space_type}.", self.template),
        }
    }
}
