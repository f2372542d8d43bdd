//! Whole plants, laid out as Appendix G has them (G3.1.3.2 to G3.1.3.11).

use bem_document::units::{SQUARE_FOOT, TON};
use bem_document::{Object, ObjectId, Rejected, rounded};

use super::marks::{self, FOLLOWS_PLANT_SIZE};
use super::{
    Chiller, Code, Cooling, Drive, Heating, Served, TowerDesign, boiler, chiller, district_cooling,
    district_heating, pipe, pump_bank, variable_pump, variable_speed_tower,
};
use crate::fields;
use crate::topology::{Builder, PlantLoop, Stream, Unit, control_variable, managers_on};

/// A loop's design temperatures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Water {
    pub supply_c: f64,
    pub delta_k: f64,
}

impl Water {
    /// 180 F, returning at 130 F.
    pub const HOT: Self = Self { supply_c: 82.22, delta_k: 27.78 };
    /// 44 F, returning at 56 F.
    pub const CHILLED: Self = Self { supply_c: 6.67, delta_k: 6.67 };
}

#[derive(Clone, Copy, Debug)]
pub struct ChilledWater {
    pub plant: PlantLoop,
    /// District cooling has none.
    pub condenser: Option<PlantLoop>,
}

/// How many boilers a plant has, by G3.1.3.2.
pub fn boiler_count(floor_area_m2: f64) -> usize {
    if floor_area_m2 > 15_000.0 * SQUARE_FOOT { 2 } else { 1 }
}

/// How many chillers a plant has and of what kind, by Table G3.1.3.7.
pub fn chiller_selection(load_w: f64) -> (usize, Chiller) {
    match load_w / TON {
        ..=300.0 => (1, Chiller::Screw),
        ..600.0 => (2, Chiller::Screw),
        tons => (((tons / 800.0).ceil() as usize).max(2), Chiller::Centrifugal),
    }
}

impl Drive {
    pub fn for_hot_water(floor_area_m2: f64) -> Self {
        let is_large = floor_area_m2 >= 120_000.0 * SQUARE_FOOT;
        if is_large { Self::VariableSpeed } else { Self::RidesCurve }
    }

    pub fn for_chilled_water(load_w: f64) -> Self {
        if load_w >= 300.0 * TON { Self::VariableSpeed } else { Self::RidesCurve }
    }
}

/// A loop with its sizing. Its sources start one after another.
pub(crate) fn plant(
    b: &mut Builder,
    name: &str,
    kind: &str,
    water: Water,
) -> Result<PlantLoop, Rejected> {
    let plant = b.plant_loop(name)?;
    b.set(
        plant.id,
        fields! {
            load_distribution_scheme: "SequentialLoad",
            minimum_loop_temperature: 1.0,
        },
    )?;
    b.set(
        plant.sizing,
        fields! {
            loop_type: kind,
            design_loop_exit_temperature: water.supply_c,
            loop_design_temperature_difference: water.delta_k,
        },
    )?;
    Ok(plant)
}

/// The SDK's translator gives the demand side one.
pub(crate) fn add_bypass(b: &mut Builder, plant: &PlantLoop) -> Result<(), Rejected> {
    let bypass = pipe(b, &format!("{} Supply Bypass", b.name(plant.id)))?;
    b.supply_branch(plant, bypass).map(drop)
}

/// Holds a node at a temperature. A manager that does so by a schedule already gets the new one.
pub fn hold(
    b: &mut Builder,
    name: &str,
    node: ObjectId,
    celsius: f64,
) -> Result<ObjectId, Rejected> {
    let schedule = b.constant(&format!("Setpoint {celsius} C"), Unit::Temperature, celsius)?;
    let is_alike = |it: &Object| {
        it.is("OS:SetpointManager:Scheduled") && control_variable(*it) == "Temperature"
    };
    if let Some(id) = managers_on(b.object(node)).into_iter().find(is_alike).map(|it| it.id) {
        return b.set(id, fields! { schedule_name: schedule }).map(|()| id);
    }
    b.setpoint_manager("Scheduled", name, node, fields! { schedule_name: schedule })
}

/// `reset` has two pairs of an outdoor temperature and its setpoint, the colder weather first.
fn control(
    b: &mut Builder,
    plant: &PlantLoop,
    water: Water,
    reset: Option<[(f64, f64); 2]>,
) -> Result<(), Rejected> {
    let name = format!("{} Setpoint Manager", b.name(plant.id));
    let Some([(cold, when_cold), (mild, when_mild)]) = reset else {
        return hold(b, &name, plant.supply_outlet, water.supply_c).map(drop);
    };
    let fields = fields! {
        outdoor_low_temperature: cold,
        setpoint_at_outdoor_low_temperature: when_cold,
        outdoor_high_temperature: mild,
        setpoint_at_outdoor_high_temperature: when_mild,
    };
    b.setpoint_manager("OutdoorAirReset", &name, plant.supply_outlet, fields).map(drop)
}

/// The first goes without a number.
fn numbered(name: &str, index: usize) -> String {
    if index == 0 { name.into() } else { format!("{name} {}", index + 1) }
}

/// Primary only, with variable flow. [`Water::HOT`] from boilers is reset by the outdoor air, and
/// any other is held at its supply temperature.
pub fn hot_water_plant(
    b: &mut Builder,
    code: Code,
    name: &str,
    fuel: Heating,
    water: Water,
    served: &Served,
) -> Result<PlantLoop, Rejected> {
    let plant = plant(b, name, "Heating", water)?;
    let (name, is_bought) = (b.name(plant.id), fuel == Heating::District);
    let (w_per_gpm, drive) =
        (if is_bought { 14.0 } else { 19.0 }, Drive::for_hot_water(served.floor_area_m2));
    let pump = variable_pump(b, &format!("{name} Pump"), w_per_gpm, drive)?;
    marks::put(b, pump, FOLLOWS_PLANT_SIZE, 1)?;
    b.insert_after(plant.supply_inlet, pump, Stream::Water)?;
    if is_bought {
        let source = district_heating(b, &format!("{name} District Heating"))?;
        b.supply_branch(&plant, source)?;
    } else {
        let count = boiler_count(served.floor_area_m2);
        let name = format!("{name} {} Boiler", if fuel.is_burnt() { "Gas" } else { "Electric" });
        for index in 0..count {
            let each_w = served.heating_w() / count as f64;
            let source = boiler(b, code, &numbered(&name, index), fuel, each_w)?;
            b.set(source, fields! { sizing_factor: 1.0 / count as f64 })?;
            b.supply_branch(&plant, source)?;
        }
    }
    add_bypass(b, &plant)?;
    // 180 F at 20 F outdoors, and 150 F at 50 F.
    let reset = [(-6.67, water.supply_c), (10.0, 65.56)];
    control(b, &plant, water, (water == Water::HOT && !is_bought).then_some(reset))?;
    Ok(plant)
}

/// Water-cooled chillers in a primary loop of constant flow, with a variable secondary one.
/// [`Water::CHILLED`] from chillers is reset by the outdoor air.
pub fn chilled_water_plant(
    b: &mut Builder,
    code: Code,
    name: &str,
    condenser_name: &str,
    fuel: Cooling,
    water: Water,
    served: &Served,
) -> Result<ChilledWater, Rejected> {
    let plant = plant(b, name, "Cooling", water)?;
    let (name, is_bought) = (b.name(plant.id), fuel == Cooling::District);
    let (w_per_gpm, drive, inlet) = match fuel {
        Cooling::District => (16.0, Drive::VariableSpeed, plant.supply_inlet),
        Cooling::Electricity => {
            (13.0, Drive::for_chilled_water(served.cooling_w()), plant.demand_inlet)
        }
    };
    let pump = variable_pump(b, &format!("{name} Pump"), w_per_gpm, drive)?;
    marks::put(b, pump, FOLLOWS_PLANT_SIZE, 1)?;
    b.insert_after(inlet, pump, Stream::Water)?;
    let mut condenser = None;
    if is_bought {
        let source = district_cooling(b, &format!("{name} District Cooling"))?;
        b.supply_branch(&plant, source)?;
    } else {
        let (count, kind) = chiller_selection(served.cooling_w());
        b.set(plant.id, fields! { common_pipe_simulation: "CommonPipe" })?;
        let primary = pump_bank(b, &format!("{name} Primary Pumps"), 9.0, count)?;
        b.insert_after(plant.supply_inlet, primary, Stream::Water)?;
        let loops = [plant, *condenser.insert(condenser_plant(b, condenser_name, count)?)];
        for index in 0..count {
            add_staged_chiller(b, code, &loops, (index, count), kind, served.cooling_w())?;
        }
        add_bypass(b, &loops[1])?;
    }
    add_bypass(b, &plant)?;
    // 54 F at 60 F outdoors, and 44 F at 80 F.
    let reset = [(15.56, 12.22), (26.67, water.supply_c)];
    control(b, &plant, water, (water == Water::CHILLED && !is_bought).then_some(reset))?;
    Ok(ChilledWater { plant, condenser })
}

/// Chillers in one loop of variable flow, whose pump has the power of both of Appendix G's. There is
/// one that is air-cooled, or as many water-cooled ones as Table G3.1.3.7 gives the estimated load.
/// [`Water::CHILLED`] is reset by the outdoor air.
pub fn variable_primary_plant(
    b: &mut Builder,
    code: Code,
    name: &str,
    condenser_name: Option<&str>,
    water: Water,
    served: &Served,
) -> Result<PlantLoop, Rejected> {
    let plant = plant(b, name, "Cooling", water)?;
    let name = b.name(plant.id);
    let pump = variable_pump(b, &format!("{name} Pump"), 22.0, Drive::VariableSpeed)?;
    b.insert_after(plant.supply_inlet, pump, Stream::Water)?;
    let load_w = served.cooling_w();
    let (count, kind) =
        condenser_name.map_or((1, Chiller::AirCooled), |_| chiller_selection(load_w));
    let condenser = condenser_name.map(|name| condenser_plant(b, name, count)).transpose()?;
    for index in 0..count {
        // The efficiencies go by a chiller's name.
        let name = numbered(&format!("{name} {kind:?} Chiller"), index);
        let id = chiller(b, code, &name, kind, load_w / count as f64)?;
        b.set(id, fields! { sizing_factor: share_of(count), chiller_flow_mode: "LeavingSetpointModulated" })?;
        b.supply_branch(&plant, id)?;
        condenser.map(|condenser| b.demand_branch(&condenser, id)).transpose()?;
    }
    condenser.iter().chain([&plant]).try_for_each(|it| add_bypass(b, it))?;
    // The hospital prototype's. Appendix G's 12.2 C could not make air of 12.8 C.
    let reset = [(12.8, 8.89), (21.1, water.supply_c)];
    control(b, &plant, water, (water == Water::CHILLED).then_some(reset))?;
    Ok(plant)
}

/// One of `count` equal chillers that share `load_w`.
pub(crate) fn add_staged_chiller(
    b: &mut Builder,
    code: Code,
    [chilled, condenser]: &[PlantLoop; 2],
    (index, count): (usize, usize),
    kind: Chiller,
    load_w: f64,
) -> Result<ObjectId, Rejected> {
    let name = numbered(&format!("{} Chiller", b.name(chilled.id)), index);
    let id = chiller(b, code, &name, kind, load_w / count as f64)?;
    b.set(id, fields! { sizing_factor: share_of(count), chiller_flow_mode: "ConstantFlow" })?;
    marks::put(b, id, FOLLOWS_PLANT_SIZE, 1)?;
    b.supply_branch(chilled, id)?;
    b.demand_branch(condenser, id)?;
    Ok(id)
}

pub(crate) fn share_of(count: usize) -> f64 {
    rounded(1.0 / count as f64, 6)
}

/// One tower, and a pump for each chiller.
fn condenser_plant(b: &mut Builder, name: &str, chillers: usize) -> Result<PlantLoop, Rejected> {
    let water = Water { supply_c: 29.44, delta_k: TowerDesign::RANGE_K };
    let plant = plant(b, name, "Condenser", water)?;
    let name = b.name(plant.id);
    let pumps = pump_bank(b, &format!("{name} Pumps"), 19.0, chillers)?;
    b.insert_after(plant.supply_inlet, pumps, Stream::Water)?;
    let tower = variable_speed_tower(b, &format!("{name} Cooling Tower"))?;
    marks::put(b, tower, FOLLOWS_PLANT_SIZE, 1)?;
    b.supply_branch(&plant, tower)?;
    design_condenser_plant(b, &plant, tower)?;
    Ok(plant)
}

/// For the climate that the model has now.
pub(crate) fn design_condenser_plant(
    b: &mut Builder,
    plant: &PlantLoop,
    tower: ObjectId,
) -> Result<(), Rejected> {
    const FLOATING: &str = "FollowOutdoorAirTemperature";
    let design = TowerDesign::of(b.model);
    design.apply(b, tower)?;
    b.set(plant.sizing, fields! { design_loop_exit_temperature: design.leaving_c() })?;
    let name = format!("{} Setpoint Manager", b.name(plant.id));
    // The engine's tower would reach a setpoint below the wet bulb, so the setpoint floats above it.
    let floating = fields! {
        reference_temperature_type: "OutdoorAirWetBulb",
        offset_temperature_difference: design.approach_k,
        minimum_setpoint_temperature: design.setpoint_c,
        maximum_setpoint_temperature: design.leaving_c().max(design.setpoint_c),
    };
    match managers_on(b.object(plant.supply_outlet)).first() {
        None => b.setpoint_manager(FLOATING, &name, plant.supply_outlet, floating).map(drop),
        Some(own) if own.type_name().ends_with(FLOATING) => b.set(own.id, floating),
        // The user has chosen another control.
        Some(_) => Ok(()),
    }
}
