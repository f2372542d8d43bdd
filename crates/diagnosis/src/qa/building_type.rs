//! The kinds of building that there are figures for.

use bem_building::patterns::Patterns;
use bem_document::{Document, Rejected, clipped, reject};
use bem_standards::Occupancy::{self, Nonresidential, Residential, Semiheated};

use super::prototypes::{self, Prototype};

pub struct BuildingType {
    pub name: &'static str,
    /// What its name may hold, in lower case and without spaces.
    words: &'static [&'static str],
    pub(super) prototypes: &'static [Prototype],
    /// How its rows in the building area method begin, in lower case and without punctuation.
    pub(super) lighting: &'static str,
    /// Its main spaces in the standards data. The first gives the hours of use.
    pub(super) spaces: &'static [&'static str],
    pub(super) occupancies: &'static [Occupancy],
}

/// The first that fits decides, so that a medical office is no office.
static TYPES: [BuildingType; 9] = [
    BuildingType {
        name: "Outpatient",
        words: &["outpatient", "clinic", "medicaloffice"],
        prototypes: prototypes::OUTPATIENT,
        lighting: "healthcare",
        spaces: &["exam_treatment", "operating_room", "office_open"],
        occupancies: &[Nonresidential],
    },
    BuildingType {
        name: "Hospital",
        words: &["hospital"],
        prototypes: prototypes::HOSPITAL,
        lighting: "hospital",
        spaces: &["patient_room", "operating_room", "corridor_hospital"],
        occupancies: &[Nonresidential, Residential],
    },
    BuildingType {
        name: "Office",
        words: &["office"],
        prototypes: prototypes::OFFICE,
        lighting: "office",
        spaces: &["office_open", "office_enclosed_lte_250_sf"],
        occupancies: &[Nonresidential],
    },
    BuildingType {
        name: "Retail",
        words: &["retail", "stripmall"],
        prototypes: prototypes::RETAIL,
        lighting: "retail",
        spaces: &["sales", "office_open"],
        occupancies: &[Nonresidential],
    },
    BuildingType {
        name: "School",
        words: &["school"],
        prototypes: prototypes::SCHOOL,
        lighting: "school",
        spaces: &["classroom_lecture_training_preschool_to_12th", "kitchen"],
        occupancies: &[Nonresidential],
    },
    BuildingType {
        name: "Apartment",
        words: &["apartment", "multifamily"],
        prototypes: prototypes::APARTMENT,
        lighting: "multifamily",
        spaces: &["dwelling_unit"],
        occupancies: &[Nonresidential, Residential],
    },
    BuildingType {
        name: "Hotel",
        words: &["hotel", "motel"],
        prototypes: prototypes::HOTEL,
        lighting: "hotel",
        spaces: &["guest_room", "kitchen"],
        occupancies: &[Nonresidential, Residential],
    },
    BuildingType {
        name: "Restaurant",
        words: &["restaurant", "fastfood"],
        prototypes: prototypes::RESTAURANT,
        lighting: "dining",
        spaces: &["dining_family", "kitchen"],
        occupancies: &[Nonresidential],
    },
    BuildingType {
        name: "Warehouse",
        words: &["warehouse"],
        prototypes: prototypes::WAREHOUSE,
        lighting: "warehouse",
        spaces: &["warehouse_bulk_storage", "warehouse_fine_storage", "office_open"],
        occupancies: &[Nonresidential, Semiheated],
    },
];

pub(super) fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect()
}

impl BuildingType {
    /// Reads `office`, `SmallOffice` and `Primary School` alike.
    pub fn parse(given: &str) -> Result<&'static Self, Rejected> {
        match Self::in_text(given) {
            Some(known) => Ok(known),
            None => reject!(
                "Unknown building_type {:?}. There are figures for {}.",
                clipped(given, 60),
                Self::names()
            ),
        }
    }

    pub(super) fn is_restaurant(&self) -> bool {
        self.name == "Restaurant"
    }

    pub(super) fn names() -> String {
        TYPES.each_ref().map(|it| it.name).join(", ")
    }

    fn in_text(text: &str) -> Option<&'static Self> {
        let text = letters(text);
        TYPES.iter().find(|it| it.words.iter().any(|word| text.contains(word)))
    }

    /// What the model says of itself, and where.
    pub(super) fn of(model: &Document) -> Option<(&'static Self, &'static str)> {
        let building = Patterns("Building").objects(model).next();
        if let Some(stated) = building.and_then(|it| it.get("standards_building_type")) {
            return Some((Self::in_text(&stated)?, "the building's standards type"));
        }
        let used = model.of_type("OS:Space").filter_map(bem_building::contents::space_type);
        let mut stated = used.filter_map(|it| it.get("standards_building_type"));
        let first = stated.next().and_then(|it| Self::in_text(&it));
        let shared = first.filter(|first| {
            stated.all(|it| Self::in_text(&it).is_some_and(|it| it.name == first.name))
        });
        let by_name = || Some((Self::in_text(&building?.name()?)?, "the building's name"));
        shared.map(|it| (it, "its space types")).or_else(by_name)
    }
}
