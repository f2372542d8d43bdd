//! Which system and fuels a request comes to, by the rules for purchased energy (G3.1.1.3).

use super::{Family, System};
use crate::equipment::{Cooling, Heating};

#[derive(Clone, Copy, Debug)]
pub struct Design {
    pub system: &'static System,
    pub heating: Heating,
    pub cooling: Cooling,
}

impl Design {
    /// Adds a note for whatever is not as it was asked for, or not as Appendix G has it.
    pub fn new(
        asked: &'static System,
        heating: Option<Heating>,
        cooling: Cooling,
        notes: &mut Vec<String>,
    ) -> Self {
        let (buys_heat, buys_cold) =
            (heating == Some(Heating::District), cooling == Cooling::District);
        let system = System::numbered(match asked.number {
            2 | 4 if buys_heat || buys_cold => asked.number - 1,
            5 | 6 if buys_cold => asked.number + 2,
            10 if buys_heat => 9,
            same => same,
        });
        if system.number != asked.number {
            notes.push(format!(
                "With purchased energy, system {} stands in for system {} (G3.1.1.3).",
                system.number, asked.number
            ));
        }
        let heating = match heating {
            Some(fuel) if fuel.is_burnt() && system.is_electric() => {
                notes.push(format!(
                    "System {} heats with electricity, so heating_fuel {} was not used. System {} is its twin that burns fuel.",
                    system.number, fuel.name(), system.number - 1
                ));
                Heating::Electricity
            }
            Some(Heating::Electricity) if !system.is_electric() && system.number != 9 => {
                notes.push(format!(
                    "Electric heat in system {} is not an Appendix G baseline. Its electric twin is system {}.",
                    system.number, system.number + 1
                ));
                Heating::Electricity
            }
            Some(fuel) => fuel,
            None if system.is_electric() => Heating::Electricity,
            None => Heating::NaturalGas,
        };
        if buys_cold && system.family() == Family::HeatingOnly {
            notes.push(format!(
                "System {} does not cool, so cooling_fuel was not used.",
                system.number
            ));
        }
        Self { system, heating, cooling }
    }

    pub fn is_heat_pump(self) -> bool {
        matches!(self.system.number, 2 | 4)
    }

    pub fn has_fan_powered_boxes(self) -> bool {
        matches!(self.system.number, 6 | 8)
    }

    pub fn has_chilled_water(self) -> bool {
        self.system.family() != Family::HeatingOnly
            && (self.cooling == Cooling::District || matches!(self.system.number, 7 | 8))
    }

    pub fn has_hot_water(self) -> bool {
        match self.system.number {
            _ if self.heating == Heating::District => true,
            // A fan coil's heat is water, whatever the fuel.
            1 => self.heating.is_burnt() || self.has_chilled_water(),
            number => matches!(number, 5 | 7),
        }
    }

    pub fn heating_title(self) -> &'static str {
        match self.system.number {
            2 | 4 => "Heat Pump",
            5 => "Hot Water Reheat",
            _ if self.has_hot_water() => "Hot Water",
            6 | 8 => "Electric Reheat in PFP Boxes",
            _ if self.heating.is_burnt() => "Gas Furnace",
            _ => "Electric Resistance",
        }
    }

    pub fn cooling_title(self) -> &'static str {
        match self.system.family() {
            Family::HeatingOnly => "None",
            _ if self.has_chilled_water() => "Chilled Water",
            _ if self.is_heat_pump() => "Heat Pump",
            Family::Multizone => "DX Two Speed",
            _ => "DX Single Speed",
        }
    }
}
