//! Whether equipment is sized for the building, and then run as it was sized.

use bem_building::patterns::Patterns;
use bem_results::units::System;
use bem_results::{SizedComponent, Sizing};

use super::{Audit, SCREEN, Tally, Unmade};
use crate::design::{self, MAX_DRIFT_K, MIN_SIZE_RATIO};
use crate::models::name_of;

const MAX_SIZE_RATIO: f64 = 2.0;
/// Of the whole conditioned floor.
const LOADS_W_M2: [(&str, [f64; 2]); 2] = [("cooling", [5.0, 250.0]), ("heating", [0.0, 250.0])];
/// A building that is only heated needs no cooling load.
const COOLERS: Patterns =
    Patterns("Coil:Cooling* *IdealLoads* Chiller* DistrictCooling* *Evaporative*");
const MIN_SUPPLY_DIFFERENCE_K: f64 = 4.0;

pub(super) fn capacity(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    let (by_area, (_, [least, most])) = (audit.quantity("W/m2", 0), LOADS_W_M2[0]);
    let limits = format!(
        "design loads up to {}, and cooling from {}; stated sizes {MIN_SIZE_RATIO} to {MAX_SIZE_RATIO} times the engine's",
        by_area.with_unit(most),
        by_area.number(least)
    );
    tally.limits(limits, SCREEN);
    let (sizing, area) = (Sizing::read(audit.sql)?, audit.summary.conditioned_area_m2);
    if sizing.cooling.is_empty() && sizing.heating.is_empty() || area <= 0.0 {
        return Err("the run sized no zone; switch sizing on with set_simulation_control".into());
    }
    let mut facts = Vec::new();
    for ((mode, [least, most]), zones) in
        LOADS_W_M2.into_iter().zip([&sizing.cooling, &sizing.heating])
    {
        let load = zones.iter().fold(0.0, |sum, it| sum + it.design_w) / area;
        facts.push(format!("{mode} {}", by_area.with_unit(load)));
        let least = if COOLERS.objects(audit.model).next().is_some() { least } else { 0.0 };
        tally.expect((least..=most).contains(&load), || {
            format!("The {mode} load is {}", by_area.with_unit(load))
        });
    }
    tally.facts = format!("The zones' sensible design loads add up to {}.", facts.join(" and "));
    let sizes = SizedComponent::read_all(audit.sql)?;
    let plants = audit.layout.plant_loops.iter();
    let sharing: Vec<_> = plants.flat_map(|it| design::sharing_the_load(it, &sizes)).collect();
    for component in &sizes {
        let shares = audit.model.named(&component.name).any(|it| sharing.contains(&it.id));
        let least = if shares { 0.0 } else { MIN_SIZE_RATIO };
        for size in design::stated_sizes(component) {
            match size.needed {
                Some(needed) => tally
                    .expect((least..=MAX_SIZE_RATIO).contains(&(size.stated / needed)), || {
                        format!("{}: {}", audit.name(&component.name), size.words(audit.system))
                    }),
                None => tally.leave_out("stated sizes for which the engine worked out none"),
            }
        }
    }
    Ok(())
}

pub(super) fn temperatures(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    let step = audit.quantity(if audit.system == System::Ip { "deltaC" } else { "K" }, 0);
    let [drift, difference] = [MAX_DRIFT_K, MIN_SUPPLY_DIFFERENCE_K].map(|it| step.with_unit(it));
    let limits = format!(
        "setpoints reach to within {drift} of the design temperature; design supply air is {difference} or more from the thermostat"
    );
    tally.limits(limits, SCREEN);
    let air = audit.layout.air_loops.iter().filter_map(design::air_supply);
    for supply in air.chain(audit.layout.plant_loops.iter().filter_map(design::plant_supply)) {
        tally.expect(supply.shortfall_k() <= MAX_DRIFT_K, || {
            format!("{} {}", audit.name(&name_of(supply.owner)), supply.words(audit.system))
        });
    }
    for (mode, sign) in [("Cooling", -1.0), ("Heating", 1.0)] {
        let table = audit.sql.table("HVACSizingSummary", &format!("Zone Sensible {mode}"))?;
        let field = format!("zone_{}_design_supply_air_temperature", mode.to_lowercase());
        for row in table.objects().filter(|row| row.number("User Design Load") > Some(0.0)) {
            let zone = audit.model.named(&row.name).find(|it| it.is("Zone"));
            let sizing = zone.and_then(bem_hvac::layout::sizing_of).filter(|sizing| {
                !bem_building::patterns::says(
                    *sizing,
                    &format!("{field}_input_method"),
                    "TemperatureDifference",
                )
            });
            let supply = sizing.and_then(|sizing| sizing.number(&field));
            if let Some((supply, room)) =
                supply.zip(row.number("Thermostat Setpoint Temperature at Peak Load"))
            {
                tally.expect((supply - room) * sign >= MIN_SUPPLY_DIFFERENCE_K, || {
                    let [supply, room] =
                        [supply, room].map(|it| audit.quantity("C", 1).with_unit(it));
                    format!(
                        "{} is sized with air at {supply} for a thermostat at {room}",
                        audit.name(&row.name)
                    )
                });
            }
        }
    }
    Ok(())
}
