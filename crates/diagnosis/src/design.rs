//! Where a system runs otherwise than it was sized. The checks and the unmet hours both ask.

use bem_building::patterns::says;
use bem_document::{Object, ObjectId};
use bem_hvac::layout::{AirLoop, PlantLoop, Role, Setpoint};
use bem_results::SizedComponent;
use bem_results::units::System;

use crate::models::name_of;
use crate::qa::extremes;
use crate::quantity::Quantity;

pub const MAX_DRIFT_K: f64 = 3.0;
/// The engine's own size already has the sizing factors in it.
pub const MIN_SIZE_RATIO: f64 = 0.8;

/// A capacity or a flow that the model states.
pub struct StatedSize<'a> {
    pub description: &'a str,
    pub units: &'a str,
    pub stated: f64,
    /// What autosizing would have given.
    pub needed: Option<f64>,
}

pub fn stated_sizes(component: &SizedComponent) -> impl Iterator<Item = StatedSize<'_>> {
    let stated = component.values.iter().filter(|it| ["W", "m3/s"].contains(&it.units.as_str()));
    stated.filter_map(|it| {
        let description = it.description.strip_prefix("User-Specified ")?;
        let is_its_design = |text: &str| text.strip_prefix("Design Size ") == Some(description);
        let needed = component.values.iter().find(|it| is_its_design(&it.description));
        let needed = needed.map(|it| it.value).filter(|it| *it > 0.0);
        let is_a_limit =
            ["Minimum", "Outdoor", "Power", "No "].iter().any(|it| description.contains(it));
        (!is_a_limit).then_some(StatedSize {
            description,
            units: &it.units,
            stated: it.value,
            needed,
        })
    })
}

impl StatedSize<'_> {
    pub fn words(&self, system: System) -> String {
        let (si_unit, decimals) = if self.units == "W" { ("W", 0) } else { ("m3/s", 5) };
        let unit = Quantity::new(self.description, si_unit, decimals, system);
        let needed = self.needed.map(|it| format!(", where sizing gives {}", unit.number(it)));
        let (what, stated) = (self.description.to_lowercase(), unit.with_unit(self.stated));
        format!("{what} is {stated}{}", needed.unwrap_or_default())
    }
}

/// A plant's boilers or chillers, if there are several and they meet its load between them. The
/// engine sizes each for the whole plant, times its sizing factor, so each alone looks too small.
pub fn sharing_the_load(plant: &PlantLoop, sizes: &[SizedComponent]) -> Vec<ObjectId> {
    let sources = plant.supply.components().into_iter();
    let sources: Vec<_> = sources
        .filter(|it| matches!(it.role, Role::Boiler | Role::Chiller))
        .map(|it| it.object)
        .collect();
    let share = |source: &Object| {
        let capacity =
            sizes_of(*source, sizes).into_iter().flat_map(stated_sizes).find(|it| it.units == "W");
        let ratio = capacity.and_then(|it| Some(it.stated / it.needed?));
        ratio.unwrap_or(1.0) * source.number("sizing_factor").unwrap_or(1.0)
    };
    let suffice = sources.len() > 1 && sources.iter().map(share).sum::<f64>() >= MIN_SIZE_RATIO;
    sources.iter().filter(|_| suffice).map(|it| it.id).collect()
}

pub fn sizes_of<'s>(object: Object, all: &'s [SizedComponent]) -> Option<&'s SizedComponent> {
    let name = name_of(object);
    all.iter().find(|it| it.name.eq_ignore_ascii_case(&name) && object.is(&it.object_type))
}

/// A loop's design temperature, and the nearest that its setpoint comes to it.
pub struct Supply<'a> {
    pub owner: Object<'a>,
    pub manager: Object<'a>,
    pub is_heating: bool,
    pub design_c: f64,
    pub setpoint_c: f64,
}

impl<'a> Supply<'a> {
    fn new(
        owner: Object<'a>,
        setpoints: &[Setpoint<'a>],
        is_heating: bool,
        design_c: f64,
    ) -> Option<Self> {
        let setpoint = setpoints.iter().find(|it| it.variable == "Temperature")?;
        let setpoint_c = extremes(setpoint.range?)?[usize::from(is_heating)];
        Some(Self { owner, manager: setpoint.manager, is_heating, design_c, setpoint_c })
    }

    pub fn shortfall_k(&self) -> f64 {
        (self.design_c - self.setpoint_c) * if self.is_heating { 1.0 } else { -1.0 }
    }

    /// They read on from the loop's name.
    pub fn words(&self, system: System) -> String {
        let side = if self.is_heating { "above" } else { "below" };
        let [design, setpoint] = [self.design_c, self.setpoint_c]
            .map(|it| Quantity::new("", "C", 1, system).with_unit(it));
        format!("is sized for {design}, and its setpoint is never {side} {setpoint}")
    }
}

pub fn plant_supply<'a>(plant: &PlantLoop<'a>) -> Option<Supply<'a>> {
    let sizing = plant.sizing()?;
    let is_heating = says(sizing, "loop_type", "Heating");
    let design_c = sizing.number("design_loop_exit_temperature")?;
    (is_heating || says(sizing, "loop_type", "Cooling"))
        .then(|| Supply::new(plant.object, plant.setpoints(), is_heating, design_c))?
}

/// In cooling. A loop's heating temperature is often left to its terminals.
pub fn air_supply<'a>(air: &AirLoop<'a>) -> Option<Supply<'a>> {
    let mut parts = air.supply.components().into_iter().flat_map(|it| it.with_parts());
    parts.find(|it| it.role == Role::CoolingCoil)?;
    let design_c = air.sizing()?.number("central_cooling_design_supply_air_temperature")?;
    Supply::new(air.object, &air.supply.nodes().last()?.setpoints, false, design_c)
}
