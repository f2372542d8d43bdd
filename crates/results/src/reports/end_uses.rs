//! Energy by end use and fuel.

use super::ANNUAL;
use crate::{Sql, SqlError};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EndUse {
    pub name: String,
    /// Each fuel that is used, under the engine's title for it.
    pub fuels_gj: Vec<(String, f64)>,
    pub water_m3: f64,
}

impl EndUse {
    pub fn total_gj(&self) -> f64 {
        self.fuels_gj.iter().map(|(_, gj)| gj).sum()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct EndUses {
    /// Those that use anything.
    pub uses: Vec<EndUse>,
    pub total: EndUse,
}

impl EndUses {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let mut uses: Vec<EndUse> = Vec::new();
        for row in sql.table(ANNUAL, "End Uses")?.objects().take(MAX_END_USES) {
            let mut end_use = EndUse { name: row.name.clone(), ..EndUse::default() };
            for cell in &row.cells {
                // The unit tells water from energy; a title such as District Heating Water does not.
                match cell.si() {
                    Some((0.0, _)) => {}
                    Some((water, "m3")) => end_use.water_m3 += water,
                    _ => end_use
                        .fuels_gj
                        .push((cell.column.clone(), cell.measuring(&row.name, "GJ")?)),
                }
            }
            uses.push(end_use);
        }
        let total = uses.iter().position(|known| known.name == "Total End Uses");
        let total =
            uses.remove(total.ok_or_else(|| SqlError::Missing("the table End Uses".into()))?);
        uses.retain(|known| !known.fuels_gj.is_empty() || known.water_m3 != 0.0);
        Ok(Self { uses, total })
    }
}

/// The engine has 14.
const MAX_END_USES: usize = 100;
