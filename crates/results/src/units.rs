//! The units of table cells, and those that we report.

/// In the International Table Btu.
pub const KBTU_PER_GJ: f64 = 1e9 / 1_055_055.852_62;
pub const FT2_PER_M2: f64 = 1.0 / (0.3048 * 0.3048);
pub const GALLONS_PER_M3: f64 = 1.0 / 0.003_785_411_784;
pub const KBTU_FT2_PER_MJ_M2: f64 = KBTU_PER_GJ / 1000.0 / FT2_PER_M2;

// The engine converts its tables with factors of its own, 0.07 % and 0.01 % off the standard ones.
// Undoing them with the same factors makes a result independent of the units the model asked for.
const ENGINE_KBTU_PER_GJ: f64 = 948.45;
const ENGINE_FT2_PER_M2: f64 = 10.764_961;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// In GJ.
    Energy,
    /// In m².
    Area,
    /// In m³.
    Volume,
    /// In hours.
    Time,
}

/// What a cell's unit measures, and how many of it make one of that dimension's unit.
pub(crate) fn of_cell(unit: &str) -> Option<(Dimension, f64)> {
    Some(match unit {
        "GJ" => (Dimension::Energy, 1.0),
        "MJ" => (Dimension::Energy, 1e3),
        "J" => (Dimension::Energy, 1e9),
        "kWh" => (Dimension::Energy, 1e3 / 3.6),
        "kBtu" => (Dimension::Energy, ENGINE_KBTU_PER_GJ),
        "m2" => (Dimension::Area, 1.0),
        "ft2" => (Dimension::Area, ENGINE_FT2_PER_M2),
        "m3" => (Dimension::Volume, 1.0),
        "gal" => (Dimension::Volume, GALLONS_PER_M3),
        "hr" | "hrs" | "Hours" => (Dimension::Time, 1.0),
        _ => return None,
    })
}
