//! What the engine sized on the design days. Loads and flows include zone multipliers.

use foldhash::HashMap;

use crate::sql::string;
use crate::{Row, Sql, SqlError, Table};

pub struct SizingTables {
    pub cooling: Table,
    pub heating: Table,
    pub air_flows: Table,
}

impl SizingTables {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let table = |name| sql.table("HVACSizingSummary", name);
        Ok(Self {
            cooling: table("Zone Sensible Cooling")?,
            heating: table("Zone Sensible Heating")?,
            air_flows: table("System Design Air Flow Rates")?,
        })
    }
}

/// Sensible. The design figures are the calculated ones after sizing factors and minimum flows.
#[derive(Clone, Debug, PartialEq)]
pub struct ZoneLoad {
    pub zone: String,
    pub calculated_w: f64,
    pub design_w: f64,
    pub design_w_m2: Option<f64>,
    pub design_flow_m3s: f64,
    pub outdoor_air_m3s: Option<f64>,
    pub design_day: String,
    /// As `7/21 15:45:00`.
    pub time: String,
}

/// An air loop's design load, which includes its outdoor air.
#[derive(Clone, Debug, PartialEq)]
pub struct SystemLoad {
    pub system: String,
    pub is_cooling: bool,
    /// `Sensible` or `Total`: which load's peak it is sized on.
    pub sized_on: String,
    pub design_w: f64,
    pub design_flow_m3s: f64,
    pub design_day: String,
    pub time: String,
}

/// Empty if the run sized nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Sizing {
    pub cooling: Vec<ZoneLoad>,
    pub heating: Vec<ZoneLoad>,
    pub systems: Vec<SystemLoad>,
}

impl Sizing {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let tables = SizingTables::read(sql)?;
        Ok(Self {
            cooling: tables.cooling.objects().map(zone_load).collect(),
            heating: tables.heating.objects().map(zone_load).collect(),
            systems: SystemLoad::read_all(sql)?,
        })
    }
}

fn zone_load(row: &Row) -> ZoneLoad {
    ZoneLoad {
        zone: row.name.clone(),
        calculated_w: row.number("Calculated Design Load").unwrap_or(0.0),
        design_w: row.number("User Design Load").unwrap_or(0.0),
        design_w_m2: row.number("User Design Load per Area"),
        design_flow_m3s: row.number("User Design Air Flow").unwrap_or(0.0),
        outdoor_air_m3s: row.number("Minimum Outdoor Air Flow Rate"),
        design_day: row.text("Design Day Name").into(),
        time: row.text("Date/Time Of Peak {TIMESTAMP}").into(),
    }
}

impl SystemLoad {
    pub fn read_all(sql: &Sql) -> Result<Vec<Self>, SqlError> {
        if !sql.has("SystemSizes")? {
            return Ok(Vec::new());
        }
        let query = "SELECT SystemName, LoadType, PeakLoadType, UserDesCap, UserDesVolFlow, DesDayName, PeakHrMin
            FROM SystemSizes";
        sql.all(query, "sized systems", |row| {
            let number = |column| row.get::<_, Option<f64>>(column).map(Option::unwrap_or_default);
            Ok(Self {
                system: string(row, 0)?,
                is_cooling: string(row, 1)? == "Cooling",
                sized_on: string(row, 2)?,
                design_w: number(3)?,
                design_flow_m3s: number(4)?,
                design_day: string(row, 5)?,
                time: string(row, 6)?,
            })
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SizedComponent {
    pub object_type: String,
    pub name: String,
    pub values: Vec<SizedValue>,
    /// What is no number, such as a plant's sizing option, after its description.
    pub words: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SizedValue {
    /// Begins with `User-Specified` for a value that the model gives.
    pub description: String,
    pub value: f64,
    pub units: String,
}

impl SizedComponent {
    /// From the engine's own list, which is in SI and has more digits than its tables.
    pub fn read_all(sql: &Sql) -> Result<Vec<Self>, SqlError> {
        if !sql.has("ComponentSizes")? {
            return Ok(Vec::new());
        }
        // Only newer engines have words here.
        let has_words = sql.connection().column_exists(None, "ComponentSizes", "StrValue")?;
        let query = format!(
            "SELECT CompType, CompName, Description, ifnull(Value, 0), Units, {} FROM ComponentSizes ORDER BY ComponentSizesIndex",
            if has_words { "StrValue" } else { "NULL" }
        );
        let values = sql.all(&query, "sized values", |row| {
            let (description, units) = (string(row, 2)?, string(row, 4)?);
            let value = SizedValue { description, value: row.get(3)?, units };
            Ok((string(row, 0)?, string(row, 1)?, value, string(row, 5)?))
        })?;
        let (mut components, mut places) = (Vec::<Self>::new(), HashMap::default());
        let mut value_places = HashMap::default();
        for (object_type, name, value, word) in values {
            let place =
                *places.entry((object_type, name)).or_insert_with_key(|(object_type, name)| {
                    components.push(Self {
                        object_type: object_type.clone(),
                        name: name.clone(),
                        values: Vec::new(),
                        words: Vec::new(),
                    });
                    components.len() - 1
                });
            // The engine repeats a word in every row after its own.
            if !word.is_empty() && value.description.ends_with("Option") {
                components[place].words.push((value.description, word));
                continue;
            }
            // What is sized more than once runs with its last size.
            let values = &mut components[place].values;
            match *value_places.entry((place, value.description.clone())).or_insert(values.len()) {
                known if known < values.len() => values[known] = value,
                _ => values.push(value),
            }
        }
        Ok(components)
    }
}
