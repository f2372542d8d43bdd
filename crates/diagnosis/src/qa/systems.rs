//! What serves the zones, and whether it has what the standard asks of its kind.

use std::collections::BTreeMap;

use bem_building::patterns::{bare_type, says};
use bem_hvac::layout::{AirLoop, Role};
use foldhash::HashMap;

use super::{Audit, SCREEN, Tally, Unmade};
use crate::models::name_of;

pub(super) fn kinds(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    tally.limits(
        "real equipment in each occupied zone; an economizer where the standard has one",
        SCREEN,
    );
    let sizes: HashMap<_, _> = audit.zones.iter().map(|zone| (zone.name.as_str(), zone)).collect();
    let mut kinds = BTreeMap::<_, usize>::new();
    for it in &audit.layout.zones {
        for unit in &it.equipment {
            *kinds.entry(bare_type(unit.object).trim_start_matches("ZoneHVAC:")).or_default() += 1;
        }
        let name = name_of(it.zone);
        let is_occupied =
            sizes.get(&*name.to_ascii_uppercase()).is_some_and(|it| it.m2_per_person > Some(0.0));
        if is_occupied || it.has_ideal_air {
            tally.expect(!it.equipment.is_empty() && !it.has_ideal_air, || {
                let has = if it.has_ideal_air {
                    "ideal air, whose energy is a load"
                } else {
                    "people and no equipment"
                };
                format!("{} has {has}", audit.name(&name))
            });
        }
    }
    let listed: Vec<_> =
        kinds.iter().take(4).map(|(kind, count)| format!("{count} {kind}")).collect();
    if !listed.is_empty() {
        let (air, plant) = (audit.layout.air_loops.len(), audit.layout.plant_loops.len());
        tally.facts =
            format!("Air loops: {air}; plant loops: {plant}; in zones: {}.", listed.join(", "));
    }
    if audit.layout.air_loops.is_empty() {
        return Ok(());
    }
    let zone =
        audit.climate_zone().map_err(|Unmade(why)| Unmade(format!("economizers, as {why}")))?;
    let Some(least_w) = audit.code.economizer(zone)?.required_from_w else { return Ok(()) };
    tally.cite(&format!("{} Section 6.5.1", audit.code.template));
    let coils = audit.sql.table("EquipmentSummary", "Cooling Coils")?;
    let coils: HashMap<_, _> =
        coils.objects().map(|row| (row.name.to_ascii_uppercase(), row)).collect();
    let capacity = |air: &AirLoop| -> f64 {
        let parts = air.supply.components().into_iter().flat_map(|it| it.with_parts());
        let rows = (parts.filter(|it| it.role == Role::CoolingCoil))
            .filter_map(|coil| coils.get(&name_of(coil.object).to_ascii_uppercase()));
        rows.filter_map(|row| row.number("Nominal Total Capacity")).sum()
    };
    for air in &audit.layout.air_loops {
        let is_all_outdoor_air =
            air.sizing().is_some_and(|it| says(it, "100_outdoor_air_in_cooling", "Yes"));
        let (watts, outdoor_air) = (capacity(air), air.outdoor_air());
        if air.supply.components().iter().any(|it| it.role == Role::Humidifier) {
            tally.leave_out("the economizers of humidified systems, which may be exempt");
        } else if watts >= least_w && !is_all_outdoor_air {
            tally.expect(
                outdoor_air.is_some_and(|(_, it)| it.economizer() != "NoEconomizer"),
                || {
                    let name = audit.name(&name_of(air.object));
                    let power = audit.quantity("W", 0);
                    let [own, least] = [watts, least_w]
                        .map(|it| format!("{} k{}", power.number(it / 1e3), power.unit));
                    format!(
                        "{name} cools {own} with no economizer, which zone {zone} has from {least}"
                    )
                },
            );
        }
    }
    Ok(())
}
