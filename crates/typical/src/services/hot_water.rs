//! Service hot water: a loop from one heater to each space's fixtures, and heaters of their own for
//! dishwashers and laundries.

use bem_document::{Document, ObjectId, Rejected, rounded};
use bem_hvac::equipment::{Heating, constant_pump, hold};
use bem_hvac::fields;
use bem_hvac::topology::{Builder, Stream, Unit};
use foldhash::HashMap;

use super::is_there;
use super::water_heater::{COLDEST_MAINS_C, Duty, temperature};
use crate::programme::Conditioning;
use crate::programme::rooms::{Part, by_building_type, rooms};
use crate::programme::week::{Purpose, Week, title};
use crate::{Assumptions, Context};

const SUPPLY_C: f64 = 60.0;
const SANITISING_C: f64 = 82.2;
const LITRES_AN_HOUR: f64 = 1e-3 / 3600.0;
/// The prototypes' 30 kPa at 30 % efficiency.
const CIRCULATION_W_PER_GPM: f64 = 8.0;
/// The engine needs a pump even where the mains' pressure does the work.
const NO_PUMP_W_PER_GPM: f64 = 0.001;

pub fn add_hot_water(
    model: &mut Document,
    context: &Context,
    assumed: &mut Assumptions,
) -> Result<(), Rejected> {
    let types = ["OS:WaterHeater:Mixed", "OS:WaterHeater:Stratified", "OS:WaterUse:Connections"];
    if is_there(model, &types, "Hot water", assumed) {
        return Ok(());
    }
    let rooms = rooms(model);
    let (b, parts) = (&mut Builder::new(model)?, by_building_type(&rooms));
    for part in &parts {
        let usual = Heating::parse(&part.prototype.hot_water.fuel)?;
        let fuel = context.water_heating.unwrap_or(usual);
        let name = match parts.len() {
            1 => "Service Hot Water".into(),
            _ => format!("{} Service Hot Water", part.building_type),
        };
        add_loop(b, context, part, &name, [fuel, usual], assumed)?;
        add_processes(b, context, part, &name, fuel, assumed)?;
    }
    Ok(())
}

fn add_loop(
    b: &mut Builder,
    context: &Context,
    part: &Part,
    name: &str,
    [fuel, usual]: [Heating; 2],
    assumed: &mut Assumptions,
) -> Result<(), Rejected> {
    let (fixtures, draw) = add_fixtures(b, part)?;
    let own = &part.prototype.hot_water;
    let duty = Duty {
        fuel,
        from_c: COLDEST_MAINS_C,
        to_c: SUPPLY_C,
        peak_m3_s: draw.peak(),
        // The prototype states the fuel, and its burners are 80 % efficient.
        piping_w: own.piping_w * part.scale * if usual.is_burnt() { 0.8 } else { 1.0 },
        count: (own.heaters * part.scale).round().max(1.0),
    };
    let plant = b.plant_loop(name)?;
    b.set(
        plant.id,
        fields! { maximum_loop_temperature: SANITISING_C, minimum_loop_temperature: 1.0 },
    )?;
    let design =
        fields! { design_loop_exit_temperature: SUPPLY_C, loop_design_temperature_difference: 5.0 };
    b.set(plant.sizing, design)?;
    let power = if own.circulates { CIRCULATION_W_PER_GPM } else { NO_PUMP_W_PER_GPM };
    let pump = constant_pump(b, &format!("{name} Pump"), power)?;
    b.insert_after(plant.supply_inlet, pump, Stream::Water)?;
    let rated = duty.heater(context.code)?;
    let heater = duty.make(b, &format!("{name} Heater"), &rated)?;
    b.supply_branch(&plant, heater)?;
    hold(b, &format!("{name} Setpoint"), plant.supply_outlet, SUPPLY_C)?;
    let drain = fields! { drain_water_heat_exchanger_type: "None", drain_water_heat_exchanger_destination: "Plant" };
    let connections = b.make("WaterUse:Connections", &format!("{name} Connections"), drain)?;
    b.push(connections, fixtures.into_iter().map(Into::into))?;
    b.demand_branch(&plant, connections)?;
    let value = format!(
        "{:.0} L a day at {SUPPLY_C} C; {} heater, {:.0} kW, {:.0} L, {:.0} %; pipes lose {:.0} W",
        draw.hours_a_year() / LITRES_AN_HOUR / 365.0,
        fuel.name(),
        rated.output_w / 1000.0,
        rated.volume_m3 * 1000.0,
        rated.efficiency * 100.0,
        duty.piping_w,
    );
    let year = context.code.template.year();
    assumed.note("Hot water", value, format!("{}; 90.1-{year} section 7", part.prototype.source));
    Ok(())
}

/// Returns them, and what they draw together in m3/s. Where no room is of a type that has fixtures,
/// as when only offices were assigned in a school, the type's usual draw is spread over all.
fn add_fixtures(b: &mut Builder, part: &Part) -> Result<(Vec<ObjectId>, Week), Rejected> {
    let has_some = part.rooms.iter().any(|room| room.usage.share.hot_water_l_h_m2 > 0.0);
    let mean: f64 = part.prototype.spaces.iter().map(|it| it.share * it.hot_water_l_h_m2).sum();
    let sensible = b.constant("Hot Water Sensible Fraction", Unit::Fraction, 0.2)?;
    let latent = b.constant("Hot Water Latent Fraction", Unit::Fraction, 0.05)?;
    let (mut fixtures, mut draw, mut definitions) =
        (Vec::new(), Week::daily([0.0; 24]), HashMap::default());
    for room in &part.rooms {
        let litres = if has_some { room.usage.share.hot_water_l_h_m2 } else { mean } * room.area_m2;
        if litres == 0.0 {
            continue;
        }
        let litres = rounded(litres, 2).max(0.01);
        let definition = match definitions.get(&litres.to_bits()) {
            Some(same) => *same,
            None => {
                let own = fields! {
                    peak_flow_rate: rounded(litres * LITRES_AN_HOUR, 12),
                    sensible_fraction_schedule_name: sensible,
                    latent_fraction_schedule_name: latent,
                };
                b.make("WaterUse:Equipment:Definition", &format!("Hot Water {litres} L/h"), own)?
            }
        };
        definitions.insert(litres.to_bits(), definition);
        let own = fields! {
            water_use_equipment_definition_name: definition,
            space_name: room.space,
            flow_rate_fraction_schedule_name: room.usage.schedule(b.model, "hot_water", Purpose::Fraction)?,
        };
        fixtures.push(b.make(
            "WaterUse:Equipment",
            &format!("{} Hot Water", b.name(room.space)),
            own,
        )?);
        let peak = litres * LITRES_AN_HOUR * room.multiplier;
        draw = draw.zip(room.usage.week("hot_water").1, |sum, fraction| sum + peak * fraction);
    }
    Ok((fixtures, draw))
}

/// A dishwasher's booster is electric, and takes its water hot.
fn add_processes(
    b: &mut Builder,
    context: &Context,
    part: &Part,
    name: &str,
    fuel: Heating,
    assumed: &mut Assumptions,
) -> Result<(), Rejected> {
    let own = &part.prototype.hot_water;
    let cooks =
        part.rooms.iter().any(|room| room.usage.share.conditioning == Conditioning::Kitchen);
    let booster_l_h = if cooks { own.booster_l_h } else { 0.0 };
    for (label, litres, fuel, inlet_c) in [
        ("booster", booster_l_h, Heating::Electricity, Some(SUPPLY_C)),
        ("laundry", own.laundry_l_h, fuel, None),
    ] {
        if litres == 0.0 {
            continue;
        }
        let (week, flow) = (&part.prototype.schedules[label], litres * part.scale * LITRES_AN_HOUR);
        let duty = Duty {
            fuel,
            from_c: inlet_c.unwrap_or(COLDEST_MAINS_C),
            to_c: SANITISING_C,
            peak_m3_s: flow * week.peak(),
            piping_w: 0.0,
            count: 1.0,
        };
        let name = format!("{name} {}", title(label));
        let heater = duty.make(b, &name, &duty.heater(context.code)?)?;
        let draw = fields! {
            peak_use_flow_rate: rounded(flow, 10),
            use_flow_rate_fraction_schedule_name: week.schedule(b.model, part.building_type, label, Purpose::Fraction)?,
            cold_water_supply_temperature_schedule_name: inlet_c.map(|it| temperature(b, it)).transpose()?,
            end_use_subcategory: title(label),
        };
        b.set(heater, draw)?;
        let daily = flow * week.hours_a_year() / LITRES_AN_HOUR / 365.0;
        let value = format!("{daily:.0} L a day at {SANITISING_C} C, {}", fuel.name());
        assumed.note(format!("{} water", title(label)), value, part.prototype.source);
    }
    Ok(())
}
