//! What a building is made of and what goes on in it. All formats are read; an OSM is edited.
//!
//! ```text
//! layers, constructions   what materials and constructions resist; making and assigning them
//! sets                    the constructions and schedules that an OSM's objects inherit
//! schedules               day profiles, the rules that choose among them, and the year they make
//! loads                   people, lights, equipment and infiltration
//! thermostats             setpoints and ideal air
//! ```

mod constructions;
mod layers;
mod loads;
mod schedules;
mod sets;
mod thermostats;
mod upkeep;

pub use self::upkeep::follow_changes;
use bem_document::{Document, Object, ObjectId, Rejected, clipped, did_you_mean, reject};

pub use self::constructions::{
    Side, add_construction, add_window, assign_construction, insert_layer, surfaces_built_of,
};
pub use self::layers::{Thermal, is_glazing, layers, resistance, thermal};
pub(crate) use self::loads::needless_stand_ins;
pub use self::loads::{
    Amount, Leakage, LoadKind, Loads, ROOM_LISTS, Room, Totals, add_infiltration, add_load,
    definition, loads_not_reached, members, people_schedules, place_of,
};
pub(crate) use self::schedules::has_stale_design_days;
pub use self::schedules::{
    Between, Calendar, Course, Date, Day, Derivation, Hours, Profile, ScheduleKind, Timetable,
    WEEKDAYS, Week, When, Year, add_rule, add_schedule, check_use, clock, constant_schedule,
    derive_design_days, has_leap_day, model_year, refresh_design_days, rules, set_day,
    set_rule_day,
};
pub use self::sets::{
    add_construction_set, add_schedule_set, assign_set, fill_slot, fill_slots, slots,
};
pub use self::thermostats::{
    check_thermostats_of, occupiable_zones, set_ideal_air, set_thermostats, setpoint_schedule,
};
pub use crate::defaults::{
    outdoor_air_of, schedule as schedule_of, space_type, without_construction,
};
use crate::patterns::Patterns;

/// Types that a caller thinks of as one kind of thing.
#[derive(Clone, Copy)]
pub struct Family {
    what: &'static str,
    types: Patterns,
    /// How to see what the model has.
    advice: &'static str,
}

impl Family {
    pub const MATERIALS: Self =
        Self::new("material", "Material Material:* WindowMaterial:*", "list_materials shows them");
    pub const CONSTRUCTIONS: Self = Self::new(
        "construction",
        "Construction Construction:*",
        "list_model_objects with Construction shows them",
    );
    pub const SURFACES: Self = Self::new(
        "surface",
        "Surface SubSurface ShadingSurface InteriorPartitionSurface",
        "list_surfaces and list_subsurfaces show them",
    );
    pub const SCHEDULES: Self = Self::new(
        "schedule",
        "Schedule:Ruleset Schedule:Constant Schedule:Compact Schedule:File Schedule:Year \
         Schedule:*Interval ExternalInterface:Schedule",
        "list_model_objects with ScheduleRuleset shows most",
    );
    pub const LOADS: Self = Self::new(
        "load",
        "People Lights Luminaire ElectricEquipment GasEquipment HotWaterEquipment SteamEquipment \
         OtherEquipment SpaceInfiltration:* ZoneInfiltration:*",
        "list_space_loads shows them",
    );
    pub const LOAD_PLACES: Self =
        Self::new("space or space type", "Space SpaceType", "list_spaces shows the spaces");
    pub const SET_HOLDERS: Self = Self::new(
        "space, space type, storey or building",
        "Space SpaceType BuildingStory Building",
        "The word building stands for the whole building",
    );

    const fn new(what: &'static str, types: &'static str, advice: &'static str) -> Self {
        Self { what, types: Patterns(types), advice }
    }

    pub fn has(self, object: Object) -> bool {
        self.types.has(object)
    }

    pub fn objects(self, model: &Document) -> impl Iterator<Item = Object<'_>> {
        self.types.objects(model)
    }

    /// By its name in any letter case, or by its handle.
    pub fn find<'a>(self, model: &'a Document, given: &str) -> Result<Object<'a>, Rejected> {
        let (Self { what, advice, .. }, given) = (self, given.trim());
        let candidates = || model.named(given).chain(model.by_handle(given));
        let found: Vec<_> = candidates().filter(|object| self.has(*object)).collect();
        match found[..] {
            [only] => Ok(only),
            [one, other, ..] => reject!(
                "{one} ({}) and {other} ({}) have the same name. Give the handle.",
                one.handle(),
                other.handle()
            ),
            [] => {
                let hint = match candidates().next() {
                    Some(other) => format!(" There is {other}."),
                    None => did_you_mean(given, self.objects(model).filter_map(Object::name)),
                };
                reject!("The {what} {:?} was not found.{hint} {advice}.", clipped(given, 200))
            }
        }
    }
}

/// The name of a part that is called after its owner, within the engine's 100 characters.
fn part_name(owner: Object, part: &str) -> String {
    let stem: String = owner.name().unwrap_or_default().chars().take(70).collect();
    format!("{} {part}", stem.trim_end())
}

fn name_after(
    model: &mut Document,
    id: ObjectId,
    owner: ObjectId,
    part: &str,
) -> Result<(), Rejected> {
    model.rename(id, &model.free_name(id, &part_name(model.object(owner), part))).map(drop)
}
