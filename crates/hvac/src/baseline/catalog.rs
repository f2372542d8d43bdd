//! The ten systems of Table G3.1.1-4.

use bem_document::{Rejected, clipped, reject};
use serde::Serialize;

use crate::description::Description;

/// How a system reaches its zones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    ZoneUnits,
    SingleZone,
    Multizone,
    HeatingOnly,
}

#[derive(Debug, Serialize)]
pub struct System {
    #[serde(skip)]
    pub number: u32,
    /// Its `typical_use` is where Table G3.1.1-3 assigns it.
    #[serde(flatten)]
    pub about: Description,
    #[serde(skip)]
    pub equipment_type: &'static str,
    /// What the OpenStudio SDK calls its own template.
    #[serde(skip)]
    pub sdk_name: &'static str,
}

pub const SYSTEMS: [System; 10] = [
    System {
        number: 1,
        about: Description {
            name: "PTAC",
            full_name: "Packaged Terminal Air Conditioner",
            description: "A unit in each zone with DX cooling and a hot water coil, on a fossil fuel boiler plant.",
            heating: "Hot Water Boiler",
            cooling: "DX",
            distribution: "Zone Equipment",
            typical_use: "Residential, in climate zones 3B, 3C and 4 to 8",
        },
        equipment_type: "Zone HVAC",
        sdk_name: "PTAC",
    },
    System {
        number: 2,
        about: Description {
            name: "PTHP",
            full_name: "Packaged Terminal Heat Pump",
            description: "A heat pump in each zone, with electric auxiliary heat.",
            heating: "Heat Pump",
            cooling: "Heat Pump",
            distribution: "Zone Equipment",
            typical_use: "Residential, in climate zones 0 to 3A",
        },
        equipment_type: "Zone HVAC",
        sdk_name: "PTHP",
    },
    System {
        number: 3,
        about: Description {
            name: "PSZ-AC",
            full_name: "Packaged Single Zone Air Conditioner",
            description: "A constant-volume rooftop unit for each zone, with DX cooling and a furnace.",
            heating: "Gas Furnace",
            cooling: "DX",
            distribution: "Packaged Rooftop Unit",
            typical_use: "Up to 3 floors and under 25,000 ft2, low-rise retail, and public assembly under 120,000 ft2, in climate zones 3B, 3C and 4 to 8",
        },
        equipment_type: "Packaged Rooftop Unit",
        sdk_name: "Packaged Rooftop Air Conditioner",
    },
    System {
        number: 4,
        about: Description {
            name: "PSZ-HP",
            full_name: "Packaged Single Zone Heat Pump",
            description: "A constant-volume rooftop heat pump for each zone, with electric auxiliary heat.",
            heating: "Heat Pump",
            cooling: "Heat Pump",
            distribution: "Packaged Rooftop Unit",
            typical_use: "As system 3, in climate zones 0 to 3A",
        },
        equipment_type: "Packaged Rooftop Heat Pump",
        sdk_name: "Packaged Rooftop Heat Pump",
    },
    System {
        number: 5,
        about: Description {
            name: "Packaged VAV w/ Reheat",
            full_name: "Packaged VAV with Reheat",
            description: "One variable-volume rooftop unit with DX cooling, and hot water reheat from a boiler plant.",
            heating: "Hot Water Reheat",
            cooling: "DX",
            distribution: "VAV Air Loop",
            typical_use: "4 or 5 floors under 25,000 ft2, or up to 5 floors and 25,000 to 150,000 ft2, in climate zones 3B, 3C and 4 to 8",
        },
        equipment_type: "Packaged VAV",
        sdk_name: "Packaged Rooftop VAV with Reheat",
    },
    System {
        number: 6,
        about: Description {
            name: "Packaged VAV w/ PFP",
            full_name: "Packaged VAV with Parallel Fan-Powered Boxes",
            description: "One variable-volume rooftop unit with DX cooling, and fan-powered boxes with electric reheat.",
            heating: "Electric Reheat in PFP Boxes",
            cooling: "DX",
            distribution: "VAV Air Loop",
            typical_use: "As system 5, in climate zones 0 to 3A",
        },
        equipment_type: "Packaged VAV",
        sdk_name: "Packaged Rooftop VAV with PFP Boxes and Reheat",
    },
    System {
        number: 7,
        about: Description {
            name: "VAV w/ Reheat",
            full_name: "VAV with Reheat",
            description: "One variable-volume air handler on water-cooled chillers, with hot water reheat from a boiler plant.",
            heating: "Hot Water Reheat",
            cooling: "Chilled Water",
            distribution: "VAV Air Loop",
            typical_use: "Over 5 floors or over 150,000 ft2, in climate zones 3B, 3C and 4 to 8",
        },
        equipment_type: "Built-up VAV",
        sdk_name: "VAV with Reheat",
    },
    System {
        number: 8,
        about: Description {
            name: "VAV w/ PFP",
            full_name: "VAV with Parallel Fan-Powered Boxes",
            description: "One variable-volume air handler on water-cooled chillers, and fan-powered boxes with electric reheat.",
            heating: "Electric Reheat in PFP Boxes",
            cooling: "Chilled Water",
            distribution: "VAV Air Loop",
            typical_use: "As system 7, in climate zones 0 to 3A",
        },
        equipment_type: "Built-up VAV",
        sdk_name: "VAV with PFP Boxes and Reheat",
    },
    System {
        number: 9,
        about: Description {
            name: "Heating & Ventilation (Gas)",
            full_name: "Heating and Ventilation",
            description: "A constant-volume furnace for each zone, which ventilates and does not cool.",
            heating: "Gas Furnace",
            cooling: "None",
            distribution: "Single Zone Air Loop",
            typical_use: "Heated-only storage, in climate zones 3B, 3C and 4 to 8",
        },
        equipment_type: "Heating and Ventilation Units",
        sdk_name: "Gas Fired Furnace",
    },
    System {
        number: 10,
        about: Description {
            name: "Heating & Ventilation (Electric)",
            full_name: "Heating and Ventilation",
            description: "A constant-volume electric furnace for each zone, which ventilates and does not cool.",
            heating: "Electric Furnace",
            cooling: "None",
            distribution: "Single Zone Air Loop",
            typical_use: "Heated-only storage, in climate zones 0 to 3A",
        },
        equipment_type: "Heating and Ventilation Units",
        sdk_name: "Electric Furnace",
    },
];

impl System {
    /// Reads `7` and `07`. `argument` names what a refusal is about.
    pub fn parse(argument: &str, given: &str) -> Result<&'static Self, Rejected> {
        match SYSTEMS.iter().find(|it| given.trim().parse() == Ok(it.number)) {
            Some(system) => Ok(system),
            None => {
                let valid = SYSTEMS.map(|it| format!("{} ({})", it.number, it.about.name));
                reject!("Invalid {argument}: {}. Valid: {}.", clipped(given, 40), valid.join(", "))
            }
        }
    }

    pub(super) fn numbered(number: u32) -> &'static Self {
        &SYSTEMS[number as usize - 1]
    }

    pub fn family(&self) -> Family {
        match self.number {
            1 | 2 => Family::ZoneUnits,
            3 | 4 => Family::SingleZone,
            5..=8 => Family::Multizone,
            _ => Family::HeatingOnly,
        }
    }

    /// Each even one is the electric twin of the one before it.
    pub fn is_electric(&self) -> bool {
        self.number.is_multiple_of(2)
    }

    /// `PSZ-AC (Baseline System 3)`
    pub fn title(&self) -> String {
        let name = self.about.name.split(" (").next().unwrap_or(self.about.name);
        format!("{name} (Baseline System {})", self.number)
    }
}
