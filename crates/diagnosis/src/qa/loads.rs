//! People, lights and equipment: how much, and for how long.

use bem_building::contents::{Loads, Timetable};
use bem_building::patterns::bare_type;
use bem_document::units::SQUARE_FOOT;
use bem_results::Zone;
use bem_results::units::System;
use foldhash::HashMap;

use super::building_type::letters;
use super::{Audit, SCREEN, Tally, Unmade, extremes};
use crate::models::name_of;
use crate::quantity::Quantity;

const PACKAGE: &str = "PNNL's Building Energy Standards Data";
/// Of the allowance. Less is more likely a lost load than a good design. The space-by-space method
/// can allow more: PNNL's shop, which complies, has 113 %.
const LIGHTING_BAND: [f64; 2] = [0.25, 1.2];
const COOKING: &str = "a restaurant's equipment, as the standards data has none for cooking";
const MAX_ZONE_LIGHTING_W_M2: f64 = 60.0;
const MIN_M2_PER_PERSON: f64 = 0.4;

pub(super) fn densities(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    let counted = || audit.zones.iter().filter(|zone| zone.is_in_total_area);
    let area: f64 = counted().map(|zone| zone.area_m2 * zone.multiplier).sum();
    if area <= 0.0 {
        return Err("the building has no floor area".into());
    }
    let mean = |density: fn(&Zone) -> Option<f64>| {
        let total = |zone: &Zone| Some(density(zone)? * zone.area_m2 * zone.multiplier);
        audit.zones.iter().filter_map(total).fold(0.0, |sum, it| sum + it) / area
    };
    let (lighting, equipment) = (mean(|it| it.lighting_w_m2), mean(|it| it.equipment_w_m2));
    let people = mean(|it| it.m2_per_person.filter(|it| *it > 0.0).map(f64::recip));
    let power = Quantity::new("Lighting", "W/m2", 1, audit.system);
    let (floor, floor_m2) = match audit.system {
        System::Si => ("100 m2", 100.0),
        System::Ip => ("1000 ft2", 1000.0 * SQUARE_FOOT),
    };
    tally.facts = format!(
        "Lighting {}, equipment {}, {:.1} people per {floor}.",
        power.with_unit(lighting),
        power.with_unit(equipment),
        people * floor_m2
    );
    tally.expect(people > 0.0, || "The building has no people.".into());
    let crowded = |zone: &&Zone| {
        zone.m2_per_person.is_some_and(|it| it > 0.0 && it < MIN_M2_PER_PERSON)
            || zone.lighting_w_m2.is_some_and(|it| it > MAX_ZONE_LIGHTING_W_M2)
    };
    for zone in counted().filter(crowded) {
        tally.expect(false, || {
            format!(
                "{} has over {} of lighting, or under {} a person",
                audit.name(&zone.name),
                power.with_unit(MAX_ZONE_LIGHTING_W_M2),
                audit.quantity("m2", 1).with_unit(MIN_M2_PER_PERSON)
            )
        });
    }

    let kind = audit.building.map(|(it, _)| it);
    let mut allowed = audit.code.building_lighting()?;
    allowed.retain(|it| kind.is_none_or(|kind| letters(&it.name).starts_with(kind.lighting)));
    let [low, high] = extremes(allowed.iter().map(|it| it.w_per_m2))
        .ok_or("the standard has no lighting power for it")?;
    let (least, most) = (low * LIGHTING_BAND[0], high * LIGHTING_BAND[1]);
    let whose = kind.map_or("any building type", |it| it.name);
    tally.limits(
        format!("lighting {} (25 to 120 % of the allowance for {whose})", power.range(least, most)),
        &allowed[0].source,
    );
    tally.expect((least..=most).contains(&lighting), || {
        let (lighting, high) = (power.with_unit(lighting), power.number(high));
        format!("Lighting is {lighting}, where {} allows {high}", audit.code.template)
    });

    let kind = audit.building().map_err(|Unmade(why)| Unmade(format!("equipment, as {why}")))?;
    if kind.is_restaurant() {
        return Err(COOKING.into());
    }
    // One kitchen outweighs all other rooms.
    let (equipment, whereabouts) = match kind.spaces.contains(&"kitchen") {
        true => (median_equipment(counted().collect(), area), " at the median of the floor"),
        false => (equipment, ""),
    };
    let table = audit.code.standards.table("level_2_electric_equipment")?;
    let typical = table.rows().filter(|row| {
        let space =
            row.text("electric_equipment_space_type_name").trim_end_matches("_electric_equipment");
        kind.spaces.contains(&space)
    });
    let typical =
        typical.filter_map(|row| Some(row.number("electric_equipment_average_epd")? / SQUARE_FOOT));
    let [low, high] = extremes(typical).ok_or("the standards data has no equipment for it")?;
    let (least, most) = (low / 4.0, high * 4.0);
    tally.threshold += &format!(
        "; equipment {} (a quarter to 4 times its main spaces')",
        power.range(least, most)
    );
    tally.cite(PACKAGE);
    tally.expect((least..=most).contains(&equipment), || {
        format!(
            "Equipment is {}{whereabouts}, where its main spaces have {} to {}",
            power.with_unit(equipment),
            power.number(low),
            power.number(high)
        )
    });
    Ok(())
}

/// Half of the floor has no more than this, in W/m2.
fn median_equipment(mut zones: Vec<&Zone>, area: f64) -> f64 {
    let density = |zone: &Zone| zone.equipment_w_m2.unwrap_or(0.0);
    zones.sort_by(|a, b| density(a).total_cmp(&density(b)));
    let mut passed = 0.0;
    let middle = zones.into_iter().find(|zone| {
        passed += zone.area_m2 * zone.multiplier;
        passed >= area / 2.0
    });
    middle.map_or(0.0, density)
}

/// Each kind of load's type, the field for its schedule, and its category in the standards data.
const SCHEDULED: [[&str; 3]; 3] = [
    ["People", "number_of_people_schedule_name", "Occupancy"],
    ["Lights", "schedule_name", "Lighting"],
    ["ElectricEquipment", "schedule_name", "Equipment"],
];

pub(super) fn schedules(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    tally.limits("some use, and for people and lights less than all year", SCREEN);
    let (rooms, mut known, mut own) =
        (Loads::new(audit.model).rooms(), HashMap::default(), Vec::new());
    for [load_type, field, category] in SCHEDULED {
        let (mut level, mut use_hours) = (0.0, 0.0);
        for room in &rooms {
            for (load, amount) in
                room.loads.iter().filter(|(load, _)| bare_type(*load) == load_type)
            {
                let Some(schedule) = load.target(field) else { continue };
                let hours = known.entry(schedule.id).or_insert_with(|| {
                    match Timetable::of(schedule, 2023) {
                        Ok(year) => Some(year.dates.iter().flatten().sum::<f64>()),
                        Err(why) => {
                            tally
                                .leave_out(format!("{}, as {why}", audit.name(&name_of(schedule))));
                            None
                        }
                    }
                });
                if let Some(hours) = hours {
                    level += amount * room.multiplier;
                    use_hours += amount * room.multiplier * *hours;
                }
            }
        }
        own.extend((level > 0.0).then(|| (category, use_hours / level)));
    }
    if own.is_empty() {
        return Err(
            "the model has no people, lights or equipment with a schedule that can be read".into(),
        );
    }
    let listed: Vec<_> =
        own.iter().map(|(it, hours)| format!("{} {hours:.0}", it.to_lowercase())).collect();
    tally.facts = format!("Full-load hours a year: {}.", listed.join(", "));
    let Some((kind, _)) = audit.building else {
        for (category, hours) in own {
            if hours < 1.0 || hours > 8759.0 && category != "Equipment" {
                tally.expect(false, || format!("{category} has {hours:.0} full-load hours"));
            }
        }
        return audit.building().map(drop);
    };
    let table = audit.code.standards.table("support_schedules")?;
    tally.sources.clear();
    tally
        .limits(format!("half to twice the hours of the schedule set {}", kind.spaces[0]), PACKAGE);
    for (category, hours) in own {
        if category == "Equipment" && kind.is_restaurant() {
            tally.leave_out(COOKING);
            continue;
        }
        let day = |day_type| {
            let mut rows = table.rows().filter(|row| row.text("name") == kind.spaces[0]);
            let row = rows.find(|row| {
                row.text("category") == category && row.text("day_types").contains(day_type)
            })?;
            (1..=24).map(|hour| row.number(&format!("hr_{hour}"))).sum::<Option<f64>>()
        };
        let week =
            [("Wkdy", 5.0), ("Sat", 1.0), ("Sun", 1.0)].map(|(it, days)| Some(day(it)? * days));
        match week.into_iter().sum::<Option<f64>>().map(|week| week * 365.0 / 7.0) {
            Some(usual) => tally.expect((usual / 2.0..=usual * 2.0).contains(&hours), || {
                format!("{category} has {hours:.0} full-load hours, where {usual:.0} are usual")
            }),
            None => tally.leave_out(format!("{category}, which the standards data lacks")),
        }
    }
    Ok(())
}
