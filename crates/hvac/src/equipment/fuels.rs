//! Where heat and cold come from.

use bem_document::{Rejected, clipped, reject, same_letters};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heating {
    NaturalGas,
    Propane,
    Electricity,
    District,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cooling {
    Electricity,
    District,
}

impl Heating {
    pub fn parse(given: &str) -> Result<Self, Rejected> {
        let choices = [
            (Self::NaturalGas, "NaturalGas Gas"),
            (Self::Propane, "Propane"),
            (Self::Electricity, "Electricity Electric"),
            (Self::District, "DistrictHeating DistrictHeatingWater District"),
        ];
        choose("heating_fuel", given, &choices)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::NaturalGas => "NaturalGas",
            Self::Propane => "Propane",
            Self::Electricity => "Electricity",
            Self::District => "DistrictHeating",
        }
    }

    pub fn is_burnt(self) -> bool {
        matches!(self, Self::NaturalGas | Self::Propane)
    }
}

impl Cooling {
    pub fn parse(given: &str) -> Result<Self, Rejected> {
        let choices = [
            (Self::Electricity, "Electricity Electric"),
            (Self::District, "DistrictCooling District"),
        ];
        choose("cooling_fuel", given, &choices)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Electricity => "Electricity",
            Self::District => "DistrictCooling",
        }
    }
}

/// Each choice has its name, and then other words for it.
fn choose<T: Copy>(argument: &str, given: &str, choices: &[(T, &str)]) -> Result<T, Rejected> {
    let is_meant = |words: &str| words.split(' ').any(|word| same_letters(word, given));
    if let Some((choice, _)) = choices.iter().find(|(_, words)| is_meant(words)) {
        return Ok(*choice);
    }
    let names: Vec<_> = choices.iter().filter_map(|(_, words)| words.split(' ').next()).collect();
    reject!("Invalid {argument} {:?}. Valid: {}.", clipped(given, 60), names.join(", "))
}
