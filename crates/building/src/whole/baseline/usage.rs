//! What goes on in the baseline: an office's people, loads and hours.

use bem_document::units::{CFM, SQUARE_FOOT};
use bem_document::{Document, ObjectId, Rejected};
use serde_json::json;

use crate::contents::{
    Amount, Day, Leakage, LoadKind, Profile, ScheduleKind, When, add_infiltration, add_load,
    add_rule, add_schedule, add_schedule_set, definition, set_day,
};
use crate::{add, handle, set};

const PER_FT2: f64 = 1.0 / SQUARE_FOOT;

/// Each share holds until its hour.
const WEEKDAY: [(f64, f64); 10] = [
    (6.0, 0.0),
    (7.0, 0.1),
    (8.0, 0.2),
    (12.0, 0.95),
    (13.0, 0.5),
    (17.0, 0.95),
    (18.0, 0.7),
    (20.0, 0.4),
    (22.0, 0.1),
    (24.0, 0.05),
];
const SATURDAY: [(f64, f64); 5] = [(6.0, 0.0), (8.0, 0.1), (14.0, 0.5), (17.0, 0.1), (24.0, 0.0)];
/// Less leaks in by day, when fans keep the building under pressure.
const LEAKAGE: [(f64, f64); 3] = [(6.0, 1.0), (22.0, 0.25), (24.0, 1.0)];

fn named(part: &str) -> String {
    format!("Baseline Model {part}")
}

pub fn add_space_type(model: &mut Document) -> Result<ObjectId, Rejected> {
    let schedules = add_schedules(model)?;
    let fresh = json!({ "outdoor_air_method": "Sum", "outdoor_air_flow_per_person": 20.0 * CFM });
    let outdoor_air = add(model, "OS:DesignSpecification:OutdoorAir", &named("OA"), fresh)?;
    let fields = json!({
        "default_schedule_set_name": handle(model, schedules),
        "design_specification_outdoor_air_object_name": handle(model, outdoor_air),
    });
    let office = add(model, "OS:SpaceType", &named("Space Type"), fields)?;
    let mut load = |kind, name, per_ft2: f64| {
        add_load(model, kind, &named(name), office, Amount::PerArea(per_ft2 * PER_FT2), None)
    };
    let people = load(LoadKind::People, "People", 1.0 / 200.0)?;
    load(LoadKind::Lights, "Lights", 1.0)?;
    load(LoadKind::ElectricEquipment, "Electric Equipment", 1.0)?;
    set(model, definition(model.object(people)).id, json!({ "fraction_radiant": 0.3 }))?;
    let leakage = Leakage::PerExteriorArea(0.06 * CFM * PER_FT2);
    add_infiltration(model, &named("Infiltration"), office, leakage, None)?;
    Ok(office)
}

/// Returns their set.
fn add_schedules(model: &mut Document) -> Result<ObjectId, Rejected> {
    let (none, full) = (Profile::constant(0.0), Profile::constant(1.0));
    let mut share = |name, steps: &[_], winter| {
        let (name, usual) = (named(name), Profile::steps(steps)?);
        let id = add_schedule(model, &name, ScheduleKind::Fractional, &usual)?;
        set_day(model, id, Day::WinterDesign, winter)?;
        set_day(model, id, Day::SummerDesign, &full).map(|_| id)
    };
    let used = share("People Lights and Equipment Schedule", &WEEKDAY, &none)?;
    let leaky = share("Infiltration Schedule", &LEAKAGE, &full)?;
    for (day, profile) in [("Saturday", &Profile::steps(&SATURDAY)?), ("Sunday", &none)] {
        add_rule(model, used, &named(day), &When::parse(&[day], None, None)?, profile)?;
    }
    let (name, watts) = (named("People Activity Schedule"), Profile::constant(120.0));
    let activity = add_schedule(model, &name, ScheduleKind::Activity, &watts)?;
    let slots = [
        ("people", used),
        ("lighting", used),
        ("electric_equipment", used),
        ("activity", activity),
        ("infiltration", leaky),
    ];
    add_schedule_set(model, &named("Schedule Set"), &slots.map(|(slot, id)| (slot.into(), id)))
}

/// For heating and for cooling.
pub fn add_setpoints(model: &mut Document) -> Result<[ObjectId; 2], Rejected> {
    let mut holding = |name, celsius| {
        add_schedule(model, name, ScheduleKind::Temperature, &Profile::constant(celsius))
    };
    Ok([holding("Heating Sch", 24.0)?, holding("Cooling Sch", 28.0)?])
}
