//! Each type's spaces, and what goes on in them.
//!
//! ```text
//! loads, infiltration, daylighting, thermostats   what is added to a model
//! lighting, ventilation                           what the standards ask of a kind of room
//! rooms                                           a model's spaces, by their standards types
//! prototype, share, week                          the files in `data/buildings`
//! ```

mod daylighting;
mod infiltration;
mod lighting;
mod loads;
pub(crate) mod prototype;
pub(crate) mod rooms;
mod share;
mod thermostats;
mod ventilation;
pub(crate) mod week;

use bem_document::{Document, ObjectId, Rejected, same_letters};
use bem_hvac::fields;
use bem_hvac::topology::Builder;
use foldhash::HashMap;

pub use self::lighting::{Lighting, LightingTable};
pub(crate) use self::prototype::Prototype;
pub use self::share::{Conditioning, Level, Place, Share};
pub use self::thermostats::add_thermostats;
pub use self::ventilation::{OutdoorAir, outdoor_air};
use self::week::Purpose;
use crate::usage::Usage;
use crate::{Assumptions, BuildingType, Context};

/// The prototypes', which are those of the United States.
const HOLIDAYS: [(&str, &str); 10] = [
    ("New Year's Day", "January 1"),
    ("Martin Luther King Day", "3rd Monday in January"),
    ("Presidents' Day", "3rd Monday in February"),
    ("Memorial Day", "Last Monday in May"),
    ("Independence Day", "July 4"),
    ("Labor Day", "1st Monday in September"),
    ("Columbus Day", "2nd Monday in October"),
    ("Veterans Day", "November 11"),
    ("Thanksgiving", "4th Thursday in November"),
    ("Christmas", "December 25"),
];

/// The type's own space types, and then those that any building may have.
pub fn mix(building_type: BuildingType) -> &'static [Share] {
    &Prototype::of(building_type).spaces
}

pub fn find(building_type: BuildingType, space_type: &str) -> Option<&'static Share> {
    mix(building_type).iter().find(|share| same_letters(share.space_type, space_type))
}

pub fn prototype_area_m2(building_type: BuildingType) -> f64 {
    Prototype::of(building_type).area_m2
}

/// The on/off schedule of a space type's fans.
pub fn operating_hours(model: &mut Document, usage: Usage) -> Result<ObjectId, Rejected> {
    usage.schedule(model, "operation", Purpose::Operation)
}

/// How long that schedule is on.
pub fn hours_a_year(usage: Usage) -> f64 {
    usage.week("operation").1.hours_a_year()
}

/// People, lights, equipment, outdoor air and infiltration, with their schedules and controls. What
/// the model has of each stays, and gets no second.
pub fn add_loads(
    model: &mut Document,
    context: &Context,
    assumed: &mut Assumptions,
) -> Result<(), Rejected> {
    let rooms = rooms::rooms(model);
    if rooms.is_empty() {
        return Ok(());
    }
    let (b, table) = (&mut Builder::new(model)?, LightingTable::of(context.code)?);
    let (groups, mut totals) = (rooms::by_space_type(&rooms), loads::Totals::default());
    let mut lighting = HashMap::default();
    for group in &groups {
        let own = table.lighting(group.usage.share)?;
        loads::add(b, context, group, &own, &mut totals)?;
        lighting.insert(group.space_type, own);
    }
    totals.note(context, assumed);
    daylighting::add(b, context, &rooms, &lighting, assumed)?;
    infiltration::add(b, context, &groups, &rooms::by_building_type(&rooms), assumed)?;
    let prototype = Prototype::of(context.building_type);
    let mut hours = format!("open {:.0} h a year", prototype.schedules["operation"].hours_a_year());
    if b.model.of_type("OS:RunPeriodControl:SpecialDays").next().is_none() {
        for (name, date) in HOLIDAYS {
            b.make("RunPeriodControl:SpecialDays", name, fields! { start_date: date })?;
        }
        hours += ", with the ten US federal holidays";
    }
    assumed.note("Schedules", hours, prototype.source);
    Ok(())
}
