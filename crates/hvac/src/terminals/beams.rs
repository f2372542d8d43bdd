//! Active beams, the water that they need, and baseboards for terminals that cannot heat.

use bem_building::patterns::says;
use bem_document::{ObjectId, Rejected, rounded};

use crate::equipment::{
    Drive, Served, Water, add_bypass, electric_baseboard, hold, marks, plant, variable_pump,
};
use crate::fields;
use crate::layout::sizing_of;
use crate::topology::{Builder, PlantLoop, Stream};

/// 58 F, returning at 68 F: above the dew point of a room whose air is dried.
pub const DRY_WATER: Water = Water { supply_c: 14.4, delta_k: 5.6 };
/// On a baseboard: it is there because the zone's terminal has no heating coil.
pub const STANDS_IN_FOR_REHEAT: &str = "stands_in_for_reheat";

/// The coldest that a loop's air comes.
const UNHEATED_C: f64 = 12.8;
/// For each m2 of floor, in m3/s, in a zone that asks for less outdoor air or none.
const LEAST_PRIMARY_AIR: f64 = 0.0005;
/// What drives a metre of four-pipe beam, in m3/s.
const PRIMARY_AIR_PER_M: f64 = 0.012;
/// A metre's output in W, and the difference between water and room in K, as the engine rates them.
const COOLING_RATING: (f64, f64) = (600.0, 10.0);
const HEATING_RATING: (f64, f64) = (1500.0, 27.8);
/// The greatest difference that output follows, as a share of the rated one.
const MOST_DRIVE: f64 = 1.5;
const WATER_J_PER_M3_K: f64 = 4.18e6;

pub fn design_water(b: &Builder, plant: &PlantLoop) -> Water {
    let number = |field| b.object(plant.sizing).number(field).unwrap_or(0.0);
    Water {
        supply_c: number("design_loop_exit_temperature"),
        delta_k: number("loop_design_temperature_difference"),
    }
}

/// A loop of [`DRY_WATER`], cooled by a colder one that is sized for this share of its flow.
pub fn dry_loop(
    b: &mut Builder,
    name: &str,
    source: &PlantLoop,
    share: f64,
) -> Result<PlantLoop, Rejected> {
    /// Appendix G's for a secondary pump.
    const W_PER_GPM: f64 = 13.0;
    let dry = plant(b, name, "Cooling", DRY_WATER)?;
    let name = b.name(dry.id);
    let pump = variable_pump(b, &format!("{name} Pump"), W_PER_GPM, Drive::VariableSpeed)?;
    b.insert_after(dry.supply_inlet, pump, Stream::Water)?;
    let control = fields! { control_type: "CoolingSetpointModulated", sizing_factor: share };
    let exchanger =
        b.make("HeatExchanger:FluidToFluid", &format!("{name} Heat Exchanger"), control)?;
    let outlet = b.supply_branch(&dry, exchanger)?;
    b.demand_branch(source, exchanger)?;
    add_bypass(b, &dry)?;
    hold(b, &format!("{name} Heat Exchanger Setpoint Manager"), outlet, DRY_WATER.supply_c)?;
    hold(b, &format!("{name} Setpoint Manager"), dry.supply_outlet, DRY_WATER.supply_c)?;
    Ok(dry)
}

pub fn cooled(b: &mut Builder, name: &str, chilled: &PlantLoop) -> Result<ObjectId, Rejected> {
    let coil = b.make("Coil:Cooling:CooledBeam", &format!("{name} Cooling Coil"), &[])?;
    b.demand_branch(chilled, coil)?;
    let Water { supply_c, delta_k } = design_water(b, chilled);
    let beam = fields! {
        cooled_beam_type: "Active",
        cooling_coil_name: coil,
        design_inlet_water_temperature: supply_c,
        design_outlet_water_temperature: rounded(supply_c + delta_k, 2),
    };
    b.make("AirTerminal:SingleDuct:ConstantVolume:CooledBeam", name, beam)
}

pub fn four_pipe(
    b: &mut Builder,
    name: &str,
    chilled: &PlantLoop,
    hot: &PlantLoop,
) -> Result<ObjectId, Rejected> {
    let by_difference = [0.0, 1.0, 0.0, MOST_DRIVE];
    let by_difference = b.curve("Linear", "Beam Output by Temperature", &by_difference)?;
    // A fit to the table of the engine's example.
    let by_air = [0.1586, 1.1538, -0.3124, 0.71, 1.29];
    let by_air = b.curve("Quadratic", "Beam Output by Air Flow", &by_air)?;
    // A coil's falling effectiveness: a trickle leaves near room temperature, but not beyond it.
    let by_water = [0.0, 1.4, -0.4, 0.0, 1.33];
    let by_water = b.curve("Quadratic", "Beam Output by Water Flow", &by_water)?;
    let mut coil = |mode: &str, water: &str, plant, room_c: f64, (rated_w, rated_k): (f64, f64)| {
        // The flow that gives the loop its design difference, from which the plant is sized.
        let Water { supply_c, delta_k } = design_water(b, plant);
        let output_w = rated_w * ((supply_c - room_c).abs() / rated_k).min(MOST_DRIVE);
        let flow = rounded(output_w / WATER_J_PER_M3_K / delta_k, 8);
        let curve = |of| {
            format!("beam_{}_capacity_{of}_modification_factor_curve_name", mode.to_lowercase())
        };
        let id = b.make(
            &format!("Coil:{mode}:FourPipeBeam"),
            &format!("{name} {mode} Coil"),
            &[
                (&format!("beam_rated_{water}_volume_flow_rate_per_beam_length"), flow.into()),
                (&curve("temperature_difference"), by_difference.into()),
                (&curve("air_flow"), by_air.into()),
                (&curve(&format!("{water}_flow")), by_water.into()),
            ],
        )?;
        b.demand_branch(plant, id).map(|_| id)
    };
    let beam = fields! {
        cooling_coil_name: coil("Cooling", "chilled_water", chilled, 24.0, COOLING_RATING)?,
        heating_coil_name: coil("Heating", "hot_water", hot, 21.0, HEATING_RATING)?,
        rated_primary_air_flow_rate_per_beam_length: PRIMARY_AIR_PER_M,
    };
    b.make("AirTerminal:SingleDuct:ConstantVolume:FourPipeBeam", name, beam)
}

/// Sees to it that a beam gets the air of ventilation, and not all that would cool its zone.
pub fn size(
    b: &mut Builder,
    beam: ObjectId,
    zone: ObjectId,
    served: &Served,
    is_loop_sized_for_ventilation: bool,
) -> Result<(), Rejected> {
    // A beam's own sizing takes its air into account.
    if let Some(sizing) = sizing_of(b.object(zone)).map(|it| it.id) {
        b.set(sizing, fields! { account_for_dedicated_outdoor_air_system: false })?;
    }
    let (asked, least) = (served.outdoor_air_m3s, LEAST_PRIMARY_AIR * served.floor_area_m2);
    let is_cooled_beam = b.object(beam).position("cooled_beam_type").is_some();
    if is_cooled_beam && (asked < least || !is_loop_sized_for_ventilation) {
        b.set(beam, fields! { supply_air_volumetric_flow_rate: rounded(asked.max(least), 5) })?;
    }
    Ok(())
}

/// A baseboard must also warm the air that comes in unheated. While a zone has one, its sizing counts
/// that as air of [`UNHEATED_C`] in winter, and neutral in summer. A DOAS's own entries stay.
pub fn size_for_unheated_air(
    b: &mut Builder,
    zone: ObjectId,
    served: &Served,
    has_baseboard: bool,
) -> Result<(), Rejected> {
    let Some(sizing) = sizing_of(b.object(zone)) else { return Ok(()) };
    let is_ours = says(sizing, "dedicated_outdoor_air_system_control_strategy", "NeutralSupplyAir")
        && sizing.number("dedicated_outdoor_air_low_setpoint_temperature_for_design")
            == Some(UNHEATED_C);
    let is_free = !says(sizing, "account_for_dedicated_outdoor_air_system", "Yes");
    let counted = fields! {
        account_for_dedicated_outdoor_air_system: has_baseboard,
        dedicated_outdoor_air_system_control_strategy: "NeutralSupplyAir",
        dedicated_outdoor_air_low_setpoint_temperature_for_design: UNHEATED_C,
        dedicated_outdoor_air_high_setpoint_temperature_for_design: served.cooling_c.max(UNHEATED_C + 1.0),
    };
    if is_ours || is_free && has_baseboard { b.set(sizing.id, counted) } else { Ok(()) }
}

/// On a hot water loop, or else electric. It runs last in its zone.
pub fn add_baseboard(
    b: &mut Builder,
    name: &str,
    zone: ObjectId,
    hot: Option<&PlantLoop>,
) -> Result<(), Rejected> {
    let id = match hot {
        None => electric_baseboard(b, name)?,
        Some(hot) => {
            let sized = fields! {
                heating_design_capacity_method: "HeatingDesignCapacity",
                heating_design_capacity_per_floor_area: 0.0,
                fraction_of_autosized_heating_design_capacity: 1.0,
            };
            let coil = b.make("Coil:Heating:Water:Baseboard", &format!("{name} Coil"), sized)?;
            b.demand_branch(hot, coil)?;
            b.make(
                "ZoneHVAC:Baseboard:Convective:Water",
                name,
                fields! { heating_coil_name: coil },
            )?
        }
    };
    marks::put(b, id, STANDS_IN_FOR_REHEAT, 1)?;
    b.zone_equipment(zone, id)
}
