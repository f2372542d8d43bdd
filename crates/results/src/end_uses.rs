//! Energy by end use and fuel.

use crate::sql::END_USES;
use crate::units::Dimension;
use crate::{Sql, SqlError};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EndUse {
    pub name: String,
    /// Each fuel that is used, under the engine's title for it.
    pub fuels_gj: Vec<(String, f64)>,
    pub water_m3: f64,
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
        for cell in sql.table(END_USES).cells.iter().filter(|cell| !cell.row.is_empty()) {
            let index = uses.iter().position(|known| known.name == cell.row).unwrap_or(uses.len());
            if index == uses.len() {
                if index == MAX_END_USES {
                    return Err(SqlError::TooLarge);
                }
                uses.push(EndUse { name: cell.row.clone(), ..EndUse::default() });
            }
            // The unit tells water from energy; a title such as District Heating Water does not.
            match cell.quantity()? {
                (_, 0.0) => {}
                (Dimension::Volume, water) => uses[index].water_m3 += water,
                _ => uses[index]
                    .fuels_gj
                    .push((cell.column.clone(), cell.measuring(Dimension::Energy)?)),
            }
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
