//! The editions of Standard 90.1, and the baselines of their Appendix G.

use std::fmt;
use std::sync::Arc;

use bem_document::{Rejected, clipped, reject};

use crate::{Standards, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Template {
    year: u16,
    is_baseline: bool,
}

/// The tables of one template.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub standards: &'a Standards,
    pub template: Template,
}

impl Template {
    pub const YEARS: [u16; 7] = [2004, 2007, 2010, 2013, 2016, 2019, 2022];
    /// What new equipment is held to unless the caller says otherwise.
    pub const CURRENT: Self = Self { year: 2019, is_baseline: false };
    pub const APPENDIX_G: Self = Self { year: 2019, is_baseline: true };

    /// Reads `90.1-2019`, `ASHRAE 90.1 2019`, `2019`, `90.1-PRM-2019` and `Appendix G`.
    pub fn parse(given: &str) -> Result<Self, Rejected> {
        let lower = given.to_lowercase().replace("90.1", " ").replace("90_1", " ");
        let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let (mut year, mut is_baseline, mut is_understood) = (None, false, true);
        for word in words {
            match word {
                "prm" | "appendix" | "appendixg" | "g" => is_baseline = true,
                "ashrae" | "standard" => {}
                _ => {
                    year = word.parse().ok().filter(|year| Self::YEARS.contains(year));
                    is_understood &= year.is_some();
                }
            }
        }
        match year.or(is_baseline.then_some(Self::APPENDIX_G.year)).filter(|_| is_understood) {
            Some(year) => Ok(Self { year, is_baseline }),
            None => reject!(
                "Unknown template {:?}. Give one of {}, or {} for the Appendix G baseline.",
                clipped(given, 60),
                Self::YEARS.map(|year| format!("90.1-{year}")).join(", "),
                Self::APPENDIX_G
            ),
        }
    }

    pub fn year(self) -> u16 {
        self.year
    }

    /// Whether it is Appendix G's, and not the minimum that a design must meet.
    pub fn is_baseline(self) -> bool {
        self.is_baseline
    }

    /// The minimums of the same edition.
    pub fn for_designs(self) -> Self {
        Self { is_baseline: false, ..self }
    }

    /// How the package's tables for it end.
    pub(crate) fn suffix(self) -> &'static str {
        if self.is_baseline { "_prm" } else { "" }
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "90.1-{}{}", if self.is_baseline { "PRM-" } else { "" }, self.year)
    }
}

impl Standards {
    pub fn code(&self, template: Template) -> Code<'_> {
        Code { standards: self, template }
    }
}

impl Code<'_> {
    /// This template's rows of a table, which is named without `_90_1` and `_prm`.
    pub fn table(self, name: &str) -> Result<Arc<Table>, Rejected> {
        let name = format!("{name}_90_1{}", self.template.suffix());
        self.standards.part(&name, &self.template.to_string())
    }
}
