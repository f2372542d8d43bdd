//! Replaces the terminals of an air loop, or of one zone. No zone loses its heat by it.
//!
//! ```text
//! survey   what is there, and which plants could serve
//! beams    active beams, their water, and baseboards
//! ```

pub(crate) mod beams;
mod survey;

use bem_building::patterns::{Patterns, says};
use bem_document::units::CFM;
use bem_document::{ObjectId, Rejected, clipped, reject, rounded, same_letters};

use self::survey::{Place, Survey};
use crate::equipment::{
    FanPower, MINIMUM_FLOW_SHARE, Served, Water, constant_fan, electric_coil, hold,
    parallel_fan_terminal, uncontrolled_terminal, vav_reheat_terminal, vav_terminal,
    water_heating_coil,
};
use crate::fields;
use crate::layout::sizing_of;
use crate::takeover::{Taken, family, remove_spares};
use crate::topology::{Builder, PlantLoop, Stream};

pub use self::beams::DRY_WATER;

const FAN_POWERED_MINIMUM: f64 = 0.5;
/// In W/cfm. Even a central fan takes less.
const MOST_FAN_POWER: f64 = 2.0;
/// Colder water would sweat on a beam.
const COLDEST_FOR_BEAMS_C: f64 = 13.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Terminal {
    VavReheat,
    VavNoReheat,
    FanPoweredElectric,
    FanPoweredHotWater,
    Constant,
    FourPipeBeam,
    CooledBeam,
}

const TERMINALS: [(Terminal, &str); 7] = [
    (Terminal::VavReheat, "VAV_Reheat"),
    (Terminal::VavNoReheat, "VAV_NoReheat"),
    (Terminal::FanPoweredElectric, "PFP_Electric"),
    (Terminal::FanPoweredHotWater, "PFP_HotWater"),
    (Terminal::Constant, "CAV"),
    (Terminal::FourPipeBeam, "FourPipeBeam"),
    (Terminal::CooledBeam, "CooledBeam"),
];

impl Terminal {
    pub fn parse(given: &str) -> Result<Self, Rejected> {
        if let Some((terminal, _)) = TERMINALS.iter().find(|(_, name)| same_letters(name, given)) {
            return Ok(*terminal);
        }
        let valid = TERMINALS.map(|(_, name)| name).join(", ");
        reject!("Invalid terminal_type {:?}. Valid: {valid}.", clipped(given, 60))
    }

    pub fn name(self) -> &'static str {
        TERMINALS[self as usize].1
    }

    fn is_beam(self) -> bool {
        matches!(self, Self::FourPipeBeam | Self::CooledBeam)
    }

    fn has_fan(self) -> bool {
        matches!(self, Self::FanPoweredElectric | Self::FanPoweredHotWater)
    }

    fn is_variable(self) -> bool {
        self != Self::Constant && !self.is_beam()
    }

    fn can_heat(self) -> bool {
        !matches!(self, Self::VavNoReheat | Self::CooledBeam)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Scope {
    AirLoop(ObjectId),
    Zone(ObjectId),
}

pub struct Replacement {
    pub terminal: Terminal,
    /// A variable terminal's least flow, as a share of its greatest.
    pub minimum: Option<f64>,
    pub fan_w_per_cfm: Option<f64>,
}

#[derive(Debug)]
pub struct Replaced {
    pub air_loop: ObjectId,
    /// Each zone, with the type that it had and its new terminal.
    pub zones: Vec<(ObjectId, String, ObjectId)>,
    pub assumptions: Vec<String>,
    pub taken: Taken,
}

impl Replacement {
    pub fn apply(&self, b: &mut Builder, scope: Scope) -> Result<Replaced, Rejected> {
        self.check()?;
        let (kind, survey) = (self.terminal, Survey::new(b.model, scope)?);
        let (assumptions, (zones, taken)) = (self.assumptions(&survey), Default::default());
        let mut done = Replaced { air_loop: survey.air.id, zones, assumptions, taken };
        let chilled = kind.is_beam().then(|| self.beam_water(b, &survey, &mut done)).transpose()?;
        self.resize_loop(b, &survey, &mut done)?;
        let is_for_ventilation = is_sized_for_ventilation(b, &survey);
        let ids: Vec<_> = survey.places.iter().map(|it| it.zone).collect();
        let mut going = Vec::new();
        for (place, served) in survey.places.iter().zip(Served::zones(b.model, &ids)) {
            let zone = b.name(place.zone);
            let name = format!(
                "{zone} {} Terminal",
                kind.name().replace('_', " ").replace("HotWater", "HW")
            );
            // The old one and its parts may have the names that the new ones are to get.
            for part in family(b.model, vec![place.old]) {
                if b.object(part).name().is_some_and(|own| own.starts_with(&name)) {
                    b.model.rename(part, &bem_building::handle(b.model, part))?;
                }
            }
            let new = self.make(b, &name, place, place.own_hot.or(survey.hot), chilled)?;
            b.splice(place.old, new, Stream::Air)?;
            if kind.is_beam() {
                beams::size(b, new, place.zone, &served, is_for_ventilation)?;
            } else if kind.is_variable() && !kind.has_fan() && self.minimum.is_none() {
                keep_ventilated(b, place.zone, &served)?;
            }
            beams::size_for_unheated_air(
                b,
                place.zone,
                &served,
                place.is_heated && !kind.can_heat(),
            )?;
            going.push(place.old);
            if kind.can_heat() {
                going.extend(place.baseboard);
            } else if place.is_heated && place.baseboard.is_none() {
                let name = format!("{zone} Baseboard");
                beams::add_baseboard(b, &name, place.zone, place.own_hot.as_ref())?;
            }
            done.zones.push((place.zone, b.object(place.old).type_name().into(), new));
        }
        done.taken.removed = remove_spares(b, going)?.removed;
        Ok(done)
    }

    fn check(&self) -> Result<(), Rejected> {
        let (kind, name) = (self.terminal, self.terminal.name());
        match self.minimum {
            Some(_) if !kind.is_variable() => {
                reject!("{name} has a constant flow, so it takes no min_airflow_fraction.")
            }
            Some(share) if !(0.0..=1.0).contains(&share) => {
                reject!("min_airflow_fraction is from 0 to 1, not {share}.")
            }
            _ => {}
        }
        match self.fan_w_per_cfm {
            Some(_) if !kind.has_fan() => {
                reject!("{name} has no fan, so it takes no fan_power_w_per_cfm.")
            }
            Some(power) if power <= 0.0 || power > MOST_FAN_POWER => {
                reject!(
                    "fan_power_w_per_cfm is above 0 and at most {MOST_FAN_POWER}, not {power}. Appendix G has 0.35."
                )
            }
            _ => Ok(()),
        }
    }

    fn fan_power(&self) -> FanPower {
        let usual = FanPower::TERMINAL;
        self.fan_w_per_cfm.map_or(usual, |it| FanPower::new(it / CFM, usual.motor_efficiency))
    }

    fn needs(&self, plant: Option<PlantLoop>, water: &str) -> Result<PlantLoop, Rejected> {
        let Some(plant) = plant else {
            reject!(
                "{} needs a {water} plant loop, and the model has none. create_plant_loop and \
                 add_supply_equipment make one.",
                self.terminal.name()
            );
        };
        Ok(plant)
    }

    fn beam_water(
        &self,
        b: &mut Builder,
        survey: &Survey,
        done: &mut Replaced,
    ) -> Result<PlantLoop, Rejected> {
        let source = self.needs(survey.chilled, "chilled water")?;
        if beams::design_water(b, &source).supply_c >= COLDEST_FOR_BEAMS_C {
            return Ok(source);
        }
        let Water { supply_c, .. } = beams::design_water(b, &source);
        let name = format!("{} Setpoint Manager", b.name(source.id));
        hold(b, &name, source.supply_outlet, supply_c)?;
        let dry =
            beams::dry_loop(b, &format!("{} Beam Loop", b.name(survey.air.id)), &source, 1.0)?;
        done.assumptions.push(format!(
            "{} is held at {supply_c} C, with no reset, to dry the air. That would sweat on a beam, \
             so a heat exchanger makes {} C of it for {}.",
            b.name(source.id),
            DRY_WATER.supply_c,
            b.name(dry.id)
        ));
        Ok(dry)
    }

    fn make(
        &self,
        b: &mut Builder,
        name: &str,
        place: &Place,
        hot: Option<PlantLoop>,
        chilled: Option<PlantLoop>,
    ) -> Result<ObjectId, Rejected> {
        let hot = || self.needs(hot, "hot water");
        let reheat = |b: &mut Builder, plant: Option<PlantLoop>| {
            let name = format!("{name} Reheat Coil");
            let Some(plant) = plant else { return electric_coil(b, &name) };
            let coil = water_heating_coil(b, &name, beams::design_water(b, &plant))?;
            b.demand_branch(&plant, coil).map(|_| coil)
        };
        match self.terminal {
            Terminal::VavNoReheat => vav_terminal(b, name, self.minimum),
            Terminal::VavReheat => {
                let coil = reheat(b, Some(hot()?))?;
                vav_reheat_terminal(b, name, coil, self.minimum)
            }
            Terminal::FanPoweredElectric | Terminal::FanPoweredHotWater => {
                let coil = reheat(
                    b,
                    (self.terminal == Terminal::FanPoweredHotWater).then(hot).transpose()?,
                )?;
                let fan = constant_fan(b, &format!("{name} Fan"), self.fan_power())?;
                parallel_fan_terminal(
                    b,
                    name,
                    fan,
                    coil,
                    self.minimum.or(Some(FAN_POWERED_MINIMUM)),
                )
            }
            Terminal::Constant if place.is_heated => {
                let coil = fields! { reheat_coil_name: reheat(b, place.own_hot)? };
                b.make("AirTerminal:SingleDuct:ConstantVolume:Reheat", name, coil)
            }
            Terminal::Constant => uncontrolled_terminal(b, name),
            Terminal::CooledBeam => beams::cooled(b, name, &self.needs(chilled, "chilled water")?),
            Terminal::FourPipeBeam => {
                beams::four_pipe(b, name, &self.needs(chilled, "chilled water")?, &hot()?)
            }
        }
    }

    /// A loop of cooled beams carries only outdoor air. Other terminals are sized from the load.
    fn resize_loop(
        &self,
        b: &mut Builder,
        survey: &Survey,
        done: &mut Replaced,
    ) -> Result<(), Rejected> {
        let (kind, name) = (self.terminal, b.name(survey.air.id));
        let had_beams = survey.places.iter().any(|it| Patterns("*Beam").has(b.object(it.old)));
        let is_for_ventilation = is_sized_for_ventilation(b, survey);
        let only_ventilates = kind == Terminal::CooledBeam;
        let needs_more_air =
            is_for_ventilation && !only_ventilates && (had_beams || kind.is_beam());
        if survey.is_whole_loop && (needs_more_air || only_ventilates && !is_for_ventilation) {
            let is_all_outdoor = only_ventilates || survey.has_fixed_outdoor_share;
            let sizing = fields! {
                type_of_load_to_size_on: if only_ventilates { "VentilationRequirement" } else { "Sensible" },
                "100_outdoor_air_in_cooling": is_all_outdoor,
                "100_outdoor_air_in_heating": is_all_outdoor,
            };
            b.set(survey.air.sizing, sizing)?;
            let what = if only_ventilates { "ventilation" } else { "the zones' loads" };
            done.assumptions.push(format!("{name} is now sized for {what}."));
        } else if needs_more_air {
            done.taken.warnings.push(format!(
                "{name} is sized for ventilation, which is too little air for this terminal to carry \
                 the zone's load. add_zone_equipment gives it a unit of its own."
            ));
        }
        if survey.is_whole_loop && !kind.is_variable() {
            b.set(
                survey.air.sizing,
                fields! { central_heating_maximum_system_air_flow_ratio: 1.0 },
            )?;
        }
        if kind.is_variable() && !survey.has_variable_fan {
            done.taken.warnings.push(format!(
                "{name} has no variable-speed fan for these terminals to slow. \
                 replace_air_loop_supply_component changes it."
            ));
        }
        Ok(())
    }

    fn assumptions(&self, survey: &Survey) -> Vec<String> {
        let (kind, mut all) = (self.terminal, Vec::new());
        if kind.has_fan() {
            all.push(format!(
                "The least primary air is {} of the design flow. The fan takes {:.2} W/cfm, and runs only to heat.",
                self.minimum.unwrap_or(FAN_POWERED_MINIMUM),
                self.fan_power().w_per_cfm()
            ));
        } else if kind.is_variable() && self.minimum.is_none() {
            all.push(format!("The least flow is {MINIMUM_FLOW_SHARE} of the design flow, or the zone's outdoor air if that is more."));
        }
        let mut places = survey.places.iter();
        if kind.can_heat() && places.clone().any(|it| it.baseboard.is_some()) {
            all.push("The baseboards that stood in for reheat coils are removed.".into());
        } else if !kind.can_heat() && places.any(|it| it.is_heated && it.baseboard.is_none()) {
            all.push(format!(
                "{} cannot heat, so a zone whose terminal did gets a baseboard: on the same hot \
                 water loop, or else electric.",
                kind.name()
            ));
        }
        if kind == Terminal::Constant && survey.places.iter().any(|it| it.is_heated) {
            all.push("A zone whose terminal could heat keeps a reheat coil.".into());
        }
        all
    }
}

fn is_sized_for_ventilation(b: &Builder, survey: &Survey) -> bool {
    says(b.object(survey.air.sizing), "type_of_load_to_size_on", "VentilationRequirement")
}

/// An autosized least flow comes from the zone's sizing.
fn keep_ventilated(b: &mut Builder, zone: ObjectId, served: &Served) -> Result<(), Rejected> {
    let Some(sizing) = sizing_of(b.object(zone)).map(|it| it.id) else { return Ok(()) };
    let least = fields! {
        cooling_minimum_air_flow_per_zone_floor_area: 0.0,
        cooling_minimum_air_flow: rounded(served.outdoor_air_m3s / served.multiplier, 5),
        cooling_minimum_air_flow_fraction: MINIMUM_FLOW_SHARE,
    };
    b.set(sizing, least)
}
