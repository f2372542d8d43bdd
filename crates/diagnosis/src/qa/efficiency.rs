//! Rated efficiencies, at the sizes that the engine gave the equipment.

use bem_building::contents::Timetable;
use bem_building::patterns::{Patterns, bare_type, says};
use bem_document::units::{CFM, HORSEPOWER};
use bem_document::{Object, Rejected};
use bem_hvac::equipment::marks;
use bem_hvac::layout::Role;
use bem_results::units::{System, shown};
use bem_standards::{Burner, Chiller, Code, Dx, Rating, Template};

use super::{Audit, SCREEN, Tally, Unmade, extremes};
use crate::models::{name_of, users_of};

/// A rating is turned into a COP by a fit, and the engine's tables round it.
const MARGIN: f64 = 0.95;
/// An HSPF says little of the COP at one temperature: PNNL's own prototypes lie 12 % under the fit.
const SEASONAL_MARGIN: f64 = 0.85;
const MAX_COP: f64 = 12.0;
/// The standard's brake power for variable volume, with a motor of 90 %, and a quarter more for the
/// allowances that a model does not show. It holds for systems over 5 hp.
const MAX_FAN_W_PER_M3S: f64 = 0.0013 * HORSEPOWER / CFM / 0.9 * 1.25;
const HOT_WATER_C: [f64; 2] = [43.0, 83.0];

/// The tables that rate equipment, with their columns for its capacity and its efficiency.
const RATED: [[&str; 3]; 3] = [
    ["Central Plant", "Reference Capacity", "Reference Efficiency"],
    ["Cooling Coils", "Nominal Total Capacity", "Nominal Efficiency"],
    ["Heating Coils", "Nominal Total Capacity", "Nominal Efficiency"],
];
/// They use no fuel of their own, or turn all of it into heat.
const UNRATED: Patterns = Patterns(
    "Coil:*:Water Coil:Cooling:Water:* Coil:Heating:Electric* Coil:Heating:Steam Coil:Heating:Desuperheater District*",
);

pub(super) fn rated(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    tally.threshold = format!(
        "at least 95 % of the minimum for its size, or 85 % by an HSPF; burners up to 1, COPs up to {MAX_COP}; fans over 5 hp up to {}",
        fan_power(audit, MAX_FAN_W_PER_M3S)
    );
    // Appendix G holds a baseline's equipment at the efficiencies of 2004.
    let mut marked = audit.models.own_of("AirLoopHVAC ZoneHVAC:*");
    let code = match marked.any(|it| marks::read(it, marks::BASELINE_SYSTEM).is_some()) {
        true => {
            tally.facts =
                "The model has baseline systems, so the minimums are Appendix G's.".into();
            audit.code.standards.code(Template::APPENDIX_G)
        }
        false => audit.code,
    };
    for [table, capacity, efficiency] in RATED {
        let table = audit.sql.table("EquipmentSummary", table)?;
        for row in table.objects() {
            // Older engines call the plant's columns nominal.
            let number = |column: &str| {
                row.number(column).or_else(|| row.number(&column.replace("Reference", "Nominal")))
            };
            let found = audit.model.named(&row.name).find(|it| it.is(row.text("Type")));
            let Some(object) =
                found.filter(|it| !UNRATED.has(*it) && !says(*it, "fuel_type", "Electricity"))
            else {
                continue;
            };
            let least = number(capacity).and_then(|watts| minimum(code, object, watts));
            let (Some(Ok(least)), Some(own)) = (least, number(efficiency)) else {
                tally.leave_out(bare_type(object));
                continue;
            };
            tally.cite(&least.source);
            let (name, most) =
                (audit.name(&row.name), if least.value < 1.0 { 1.0 } else { MAX_COP });
            let margin = if least.stated.contains("HSPF") { SEASONAL_MARGIN } else { MARGIN };
            match own > most {
                true => tally
                    .require(false, || format!("{name}: an efficiency of {own} cannot be real")),
                false => tally.expect(own >= least.value * margin, || {
                    format!("{name}: {own:.2}, below {:.2} ({})", least.value, least.stated)
                }),
            }
        }
    }
    for row in audit.sql.table("EquipmentSummary", "Fans")?.objects() {
        let watts = row.number("Rated Electricity Rate").filter(|it| *it > 5.0 * HORSEPOWER);
        if let Some((watts, flow)) =
            watts.zip(row.number("Max Air Flow Rate").filter(|it| *it > 0.0))
        {
            tally.cite("90.1 Section 6.5.3.1");
            tally.expect(watts / flow <= MAX_FAN_W_PER_M3S, || {
                format!("{}: {}", audit.name(&row.name), fan_power(audit, watts / flow))
            });
        }
    }
    let heat_pumps = Patterns("AirConditioner:Variable* HeatPump:*").objects(audit.model);
    heat_pumps.for_each(|it| tally.leave_out(bare_type(it)));
    if audit.layout.zones.iter().any(|it| it.has_ideal_air) {
        tally.leave_out("ideal air, which has no efficiency");
    }
    Ok(())
}

/// `None` for a kind of equipment that the standards data does not rate. Where a model does not
/// tell two classes apart, it is the lower of their minimums.
fn minimum(code: Code, object: Object, watts: f64) -> Option<Result<Rating, Rejected>> {
    let is_in = |hosts| users_of(object).any(|host| Patterns(hosts).has(host));
    let lower = |one: Result<Rating, Rejected>, other: Result<Rating, Rejected>| match (one, other)
    {
        (Ok(one), Ok(other)) => Ok(if one.value <= other.value { one } else { other }),
        (one, other) => one.or(other),
    };
    let burner = if says(object, "fuel_type", "NaturalGas") || says(object, "fuel_type", "Propane")
    {
        Burner::Gas
    } else {
        Burner::Oil
    };
    let is = |types| Patterns(types).has(object);
    let is_dx_cooling = is("Coil:Cooling:DX Coil:Cooling:DX:*Speed Coil:Cooling:DX:TwoStage*");
    Some(match bare_type(object) {
        "Boiler:HotWater" => code.boiler(burner, watts),
        "Coil:Heating:Fuel" if is_in("ZoneHVAC:UnitHeater") => code.unit_heater(burner),
        "Coil:Heating:Fuel" => code.furnace(burner, watts),
        _ if is("Chiller:Electric* Chiller:ConstantCOP") => {
            match says(object, "condenser_type", "WaterCooled") {
                true => lower(
                    code.chiller(Chiller::Screw, watts),
                    code.chiller(Chiller::Centrifugal, watts),
                ),
                false => code.chiller(Chiller::AirCooled, watts),
            }
        }
        _ if is_dx_cooling && is_in("*TerminalAirConditioner *WindowAirConditioner") => {
            code.dx_cooling(Dx::Ptac, watts)
        }
        _ if is_dx_cooling && is_in("*TerminalHeatPump") => code.dx_cooling(Dx::Pthp, watts),
        _ if is_dx_cooling => {
            lower(code.dx_cooling(Dx::AirConditioner, watts), code.dx_cooling(Dx::HeatPump, watts))
        }
        _ if is("Coil:Heating:DX:*Speed") => {
            code.dx_heating(if is_in("*TerminalHeatPump") { Dx::Pthp } else { Dx::HeatPump }, watts)
        }
        _ => return None,
    })
}

pub(super) fn hot_water(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    let heaters =
        audit.model.of_family("WaterHeater:").filter(|it| Role::of(*it) == Role::WaterHeater);
    let tanks: Vec<_> = heaters.filter(|it| Patterns("*:Mixed *:Stratified").has(*it)).collect();
    if tanks.is_empty() {
        return Err("the model has no water heater, so its energy leaves hot water out".into());
    }
    let [coolest, hottest] = HOT_WATER_C;
    tally.limits(
        format!(
            "setpoints of {}; a draw; burners at 95 % of the minimum",
            audit.quantity("C", 0).range(coolest, hottest)
        ),
        SCREEN,
    );
    let table = audit.code.table("hvac_minimum_requirements_water_heaters")?;
    let draws = audit.model.count("WaterUse:Equipment") > 0;
    for tank in tanks {
        let name = audit.name(&name_of(tank));
        let schedule =
            ["setpoint_temperature_schedule_name", "heater_1_setpoint_temperature_schedule_name"];
        let year = schedule.iter().find_map(|field| Timetable::of(tank.target(field)?, 2023).ok());
        // A tank with no heater of its own is a store, whose setpoint means nothing.
        let is_store = tank.number("heater_maximum_capacity") == Some(0.0);
        match year.and_then(|year| extremes(year.dates.into_iter().flatten())) {
            _ if is_store => continue,
            Some([_, high]) => tally.expect((coolest..=hottest).contains(&high), || {
                format!("{name} is set to {}", audit.quantity("C", 1).with_unit(high))
            }),
            None => tally.leave_out(format!("the setpoint of {name}")),
        }
        let has_draw = tank.number("peak_use_flow_rate").is_some_and(|it| it > 0.0);
        tally.expect(draws || has_draw, || format!("Nothing draws water from {name}"));
        let rows = table.rows().filter(|row| {
            row.text("equipment_type").starts_with("Storage")
                && says(tank, "heater_fuel_type", row.text("fuel_type"))
        });
        let rated = rows.filter_map(|row| Some((row.number("thermal_efficiency")?, row)));
        if let Some((own, (least, row))) =
            tank.number("heater_thermal_efficiency").zip(rated.min_by(|a, b| a.0.total_cmp(&b.0)))
        {
            tally.cite(&row.source());
            tally.expect(own >= least * MARGIN, || {
                format!("{name}: efficiency {own:.2}, below {least:.2}")
            });
        }
    }
    Ok(())
}

fn fan_power(audit: &Audit, w_per_m3s: f64) -> String {
    match audit.system {
        System::Si => format!("{w_per_m3s:.0} W per m3/s"),
        System::Ip => format!("{:.2} W/cfm", w_per_m3s / shown("m3/s", System::Ip).apply(1.0)),
    }
}
