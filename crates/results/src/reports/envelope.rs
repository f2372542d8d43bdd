//! The surfaces that face outdoors or the ground. Areas include multipliers.

use std::collections::BTreeMap;

use crate::sql::string;
use crate::{Row, Sql, SqlError, Table};

pub struct EnvelopeTables {
    pub opaque: Table,
    pub fenestration: Table,
    pub doors: Table,
}

impl EnvelopeTables {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        let table = |name| sql.table("EnvelopeSummary", name);
        let mut tables = Self {
            opaque: table("Opaque Exterior")?,
            fenestration: table("Exterior Fenestration")?,
            doors: table("Exterior Door")?,
        };
        tables.count_every_door(sql)?;
        Ok(tables)
    }

    /// The engine simulates a door as often as its own multiplier says, but its tables count it once.
    fn count_every_door(&mut self, sql: &Sql) -> Result<(), SqlError> {
        if !sql.has("Surfaces")? {
            return Ok(());
        }
        let query = "SELECT SurfaceName, round(Area / GrossArea) FROM Surfaces
            WHERE ClassName = 'Door' AND Area / GrossArea > 1.5";
        let counts = sql.all(query, "doors", |row| Ok((string(row, 0)?, row.get::<_, f64>(1)?)))?;
        let counts = BTreeMap::from_iter(counts);
        let mut uncounted = BTreeMap::<String, f64>::new();
        for door in &mut self.doors.rows {
            let Some(count) = counts.get(&door.name) else { continue };
            let more_m2 = door.number("Gross Area").unwrap_or(0.0) * (count - 1.0);
            add_area(door, "Gross Area", more_m2);
            *uncounted.entry(door.text("Parent Surface").into()).or_default() += more_m2;
        }
        for wall in &mut self.opaque.rows {
            if let Some(more_m2) = uncounted.get(&wall.name) {
                add_area(wall, "Net Area", -more_m2);
            }
        }
        Ok(())
    }
}

fn add_area(row: &mut Row, column: &str, m2: f64) {
    let Some(cell) = row.cells.iter_mut().find(|cell| cell.column == column) else { return };
    if let Some((before, _)) = cell.si() {
        cell.value = format!("{:.2}", (before + m2) / cell.si_per_unit());
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Opaque {
    pub name: String,
    pub construction: String,
    pub zone: String,
    /// With air films, in W/m2-K.
    pub u_factor: Option<f64>,
    pub u_factor_no_film: Option<f64>,
    pub gross_area_m2: f64,
    pub net_area_m2: f64,
    /// In degrees, as is the tilt. A door has neither.
    pub azimuth: Option<f64>,
    pub tilt: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub name: String,
    pub construction: String,
    pub zone: String,
    pub parent: String,
    /// With its frame.
    pub area_m2: f64,
    /// Of the glass, in W/m2-K.
    pub u_factor: Option<f64>,
    pub shgc: Option<f64>,
    pub visible_transmittance: Option<f64>,
    pub azimuth: Option<f64>,
    pub tilt: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Envelope {
    pub opaque: Vec<Opaque>,
    pub fenestration: Vec<Window>,
    pub doors: Vec<Opaque>,
}

impl Envelope {
    pub fn read(sql: &Sql) -> Result<Self, SqlError> {
        Ok(Self::of(&EnvelopeTables::read(sql)?))
    }

    pub fn of(tables: &EnvelopeTables) -> Self {
        Self {
            opaque: tables.opaque.objects().map(opaque).collect(),
            fenestration: tables.fenestration.objects().map(window).collect(),
            doors: tables.doors.objects().map(opaque).collect(),
        }
    }

    /// The largest first.
    pub fn by_construction(&self) -> Vec<ConstructionTotal> {
        let opaque = [("opaque", &self.opaque), ("door", &self.doors)].into_iter().flat_map(
            |(kind, all)| {
                all.iter()
                    .map(move |one| (kind, &one.construction, one.net_area_m2, one.u_factor, None))
            },
        );
        let windows = self
            .fenestration
            .iter()
            .map(|one| ("window", &one.construction, one.area_m2, one.u_factor, one.shgc));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (kind, construction, area, u_factor, shgc) in opaque.chain(windows) {
            groups.entry((kind, construction)).or_default().push((area, [u_factor, shgc]));
        }
        let totals = groups.into_iter().map(|((kind, construction), surfaces)| {
            let area_m2: f64 = surfaces.iter().map(|(area, _)| area).sum();
            let [u_factor, shgc] = [0, 1].map(|figure| {
                let weighted = surfaces.iter().map(|(area, figures)| Some(area * figures[figure]?));
                Some(weighted.sum::<Option<f64>>()? / area_m2).filter(|mean| mean.is_finite())
            });
            ConstructionTotal {
                kind,
                construction: construction.clone(),
                count: surfaces.len(),
                area_m2,
                u_factor,
                shgc,
            }
        });
        let mut totals: Vec<_> = totals.collect();
        totals.sort_by(|a, b| b.area_m2.total_cmp(&a.area_m2));
        totals
    }
}

/// Its figures are weighted by area.
#[derive(Clone, Debug, PartialEq)]
pub struct ConstructionTotal {
    /// `opaque`, `window` or `door`.
    pub kind: &'static str,
    pub construction: String,
    pub count: usize,
    /// Net of openings.
    pub area_m2: f64,
    pub u_factor: Option<f64>,
    pub shgc: Option<f64>,
}

fn opaque(row: &Row) -> Opaque {
    let gross_area_m2 = row.number("Gross Area").unwrap_or(0.0);
    Opaque {
        name: row.name.clone(),
        construction: row.text("Construction").into(),
        zone: row.text("Zone").into(),
        u_factor: row.number("U-Factor with Film"),
        u_factor_no_film: row.number("U-Factor no Film"),
        gross_area_m2,
        net_area_m2: row.number("Net Area").unwrap_or(gross_area_m2),
        azimuth: row.number("Azimuth"),
        tilt: row.number("Tilt"),
    }
}

fn window(row: &Row) -> Window {
    Window {
        name: row.name.clone(),
        construction: row.text("Construction").into(),
        zone: row.text("Zone").into(),
        parent: row.text("Parent Surface").into(),
        area_m2: row.number("Area of Multiplied Openings").unwrap_or(0.0),
        u_factor: row.number("Glass U-Factor"),
        shgc: row.number("Glass SHGC"),
        visible_transmittance: row.number("Glass Visible Transmittance"),
        azimuth: row.number("Azimuth"),
        tilt: row.number("Tilt"),
    }
}
