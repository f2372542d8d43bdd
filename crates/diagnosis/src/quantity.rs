//! The numbers in a finding, in its reader's units.

use bem_results::units::{self, System};

/// How values of one kind are written. They are given in SI.
#[derive(Clone, Copy)]
pub(crate) struct Quantity {
    pub unit: &'static str,
    factor: f64,
    offset: f64,
    decimals: usize,
}

impl Quantity {
    /// `about` says what is measured, where practice differs by that. `decimals` are those of SI.
    pub fn new(about: &str, si_unit: &'static str, decimals: usize, system: System) -> Self {
        let shown = units::shown_for(about, si_unit, system);
        let offset = shown.apply(0.0);
        let factor = shown.apply(1.0) - offset;
        // About as fine as in SI.
        let decimals = (decimals as f64 - factor.log10()).round().max(0.0) as usize;
        Self {
            unit: if shown.unit == "deltaF" { "F" } else { shown.unit },
            factor,
            offset,
            decimals,
        }
    }

    /// With no unit.
    pub fn plain(decimals: usize) -> Self {
        Self::new("", "", decimals, System::Si)
    }

    pub fn number(self, si: f64) -> String {
        format!("{:.*}", self.decimals, si * self.factor + self.offset)
    }

    pub fn with_unit(self, si: f64) -> String {
        format!("{} {}", self.number(si), self.unit)
    }

    pub fn range(self, low: f64, high: f64) -> String {
        format!("{} to {}", self.number(low), self.with_unit(high))
    }
}
