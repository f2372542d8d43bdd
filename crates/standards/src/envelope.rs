//! The prescriptive limits on the envelope.

use bem_document::Rejected;
use bem_document::units::{BTU_PER_HOUR, DEGREE_F, FOOT, SQUARE_FOOT};

use crate::{ClimateZone, Code, Row, ashrae_zone};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Roof,
    Wall,
    /// Over outdoor air.
    Floor,
    Slab,
    BasementWall,
    Door,
    Window,
    GlassDoor,
    Skylight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Occupancy {
    Nonresidential,
    Residential,
    Semiheated,
}

/// The most that one kind of construction may have.
#[derive(Clone, Debug, PartialEq)]
pub struct EnvelopeLimit {
    /// Such as `SteelFramed`, `Mass`, `IEAD` (insulation above deck) or `Fixed`.
    pub kind: String,
    /// In W/m2-K, with air films.
    pub u_factor: Option<f64>,
    /// In W/m-K.
    pub f_factor: Option<f64>,
    /// In W/m2-K.
    pub c_factor: Option<f64>,
    pub shgc: Option<f64>,
    /// The shares of glass in the wall or the roof for which it holds, from 0 to 1.
    pub glazed_share: Option<[f64; 2]>,
    /// A typical one, in the table `support_constructions`.
    pub construction: String,
    pub source: String,
}

impl Element {
    fn surface_type(self) -> &'static str {
        match self {
            Self::Roof => "ExteriorRoof",
            Self::Wall => "ExteriorWall",
            Self::Floor => "ExteriorFloor",
            Self::Slab => "GroundContactFloor",
            Self::BasementWall => "GroundContactWall",
            Self::Door => "ExteriorDoor",
            Self::Window => "ExteriorWindow",
            Self::GlassDoor => "GlassDoor",
            Self::Skylight => "Skylight",
        }
    }
}

impl EnvelopeLimit {
    fn of(row: Row) -> Self {
        let conductance = |column, per| Some(row.number(column)? * BTU_PER_HOUR / DEGREE_F / per);
        let share = |column| Some(row.number(column)? / 100.0);
        let least = share("minimum_percent_of_surface").unwrap_or(0.0);
        Self {
            kind: row.text("standards_construction_type").into(),
            u_factor: conductance("assembly_maximum_u_value", SQUARE_FOOT),
            f_factor: conductance("assembly_maximum_f_factor", FOOT),
            c_factor: conductance("assembly_maximum_c_factor", SQUARE_FOOT),
            shgc: row.number("assembly_maximum_solar_heat_gain_coefficient"),
            glazed_share: share("maximum_percent_of_surface").map(|most| [least, most]),
            construction: row.text("construction").into(),
            source: row.source(),
        }
    }
}

impl Code<'_> {
    /// One for each kind of construction and share of glass. Laxer limits for north windows are
    /// left out.
    pub fn envelope(
        self,
        zone: ClimateZone,
        element: Element,
        occupancy: Occupancy,
    ) -> Result<Vec<EnvelopeLimit>, Rejected> {
        let (number, letter) = ashrae_zone(zone);
        let whole = format!("ClimateZone {number}");
        let part = format!("{whole}{}", letter.unwrap_or('A'));
        let (table, category) = (self.table("envelope_requirements")?, format!("{occupancy:?}"));
        let fits = |row: &Row| {
            [&*whole, &*part].contains(&row.text("climate_zone_set"))
                && row.text("intended_surface_type") == element.surface_type()
                && row.text("building_category") == category
                && row.text("orientation") != "N"
        };
        Ok(table.rows().filter(fits).map(EnvelopeLimit::of).collect())
    }
}
