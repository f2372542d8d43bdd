//! The unit that a quantity is shown in, where practice differs from plain conversion.

use bem_results::units::{self, FT2_PER_M2, GALLONS_PER_M3, KWH_PER_GJ, System};

use crate::words::{self, figure};

pub struct Unit {
    pub name: String,
    factor: f64,
    offset: f64,
}

impl Unit {
    /// `about` is the title of what is measured, such as a table's and a column's.
    pub fn of(about: &str, si_unit: &str, system: System) -> Self {
        let says = |words: &[&str]| words.iter().any(|word| about.contains(word));
        let is_plugged_in = says(&["Lighting", "Plug"]);
        let cfm = units::shown("m3/s", System::Ip).apply(1.0);
        match (si_unit, system) {
            ("J", System::Si) => Self::scaled("kWh", KWH_PER_GJ / 1e9),
            ("GJ", _) if says(&["Electric"]) || is_plugged_in => Self::kwh(),
            ("W", _) if is_plugged_in => Self::scaled("W", 1.0),
            ("W/m2", System::Ip) if is_plugged_in => Self::scaled("W/ft2", 1.0 / FT2_PER_M2),
            ("Pa", System::Ip) if says(&["Fan"]) => Self::scaled("in. of water", 1.0 / 249.088_91),
            ("Pa", System::Ip) if says(&["Pump"]) => Self::scaled("ft of water", 1.0 / 2_989.066_9),
            ("W-s/m3", System::Ip) if says(&["Fan"]) => Self::scaled("W/cfm", 1.0 / cfm),
            ("W-s/m3", System::Ip) if says(&["Pump"]) => {
                Self::scaled("W/gpm", 1.0 / (GALLONS_PER_M3 * 60.0))
            }
            _ => {
                let plain = units::shown_for(about, si_unit, system);
                let offset = plain.apply(0.0);
                Self { offset, ..Self::scaled(plain.unit, plain.apply(1.0) - offset) }
            }
        }
    }

    fn scaled(name: &str, factor: f64) -> Self {
        Self { name: words::unit(name), factor, offset: 0.0 }
    }

    /// From GJ, for fuels that are added up.
    pub fn energy(system: System) -> Self {
        Self::of("", "GJ", system)
    }

    /// From GJ, as the fuel is sold.
    pub fn of_fuel(fuel: &str, system: System) -> Self {
        match (fuel, system) {
            ("Natural Gas", System::Ip) => Self::scaled("therms", units::KBTU_PER_GJ / 100.0),
            _ => Self::of(fuel, "GJ", system),
        }
    }

    /// From GJ.
    pub fn kwh() -> Self {
        Self::scaled("kWh", KWH_PER_GJ)
    }

    /// From W, for heating and cooling.
    pub fn load(system: System) -> Self {
        let watts = Self::of("", "W", system);
        Self { name: format!("k{}", watts.name), factor: watts.factor / 1000.0, ..watts }
    }

    pub fn apply(&self, si: f64) -> f64 {
        si * self.factor + self.offset
    }

    pub fn figure(&self, si: f64) -> String {
        figure(self.apply(si))
    }

    /// `Area (m²)`
    pub fn titled(&self, label: &str) -> String {
        if self.name.is_empty() { label.into() } else { format!("{label} ({})", self.name) }
    }
}
