//! How much outdoor air each zone is designed to get, and keeping it when its system goes.
//!
//! A new system brings what the zone's spaces ask for. An old one may have brought more, by a flow
//! typed into it, and then the spaces are made to ask for that.

use bem_building::contents::{Timetable, outdoor_air_of};
use bem_building::patterns::{Patterns, says};
use bem_document::{Document, Object, ObjectId, Rejected, number};
use foldhash::HashMap;

use super::servers::{self, IDEAL, Server};
use super::{Fate, Fates, Taken, TakenZone, about};
use crate::equipment::Served;
use crate::fields;
use crate::layout::{AirLoop, Layout, sizing_of};
use crate::topology::Builder;

const REQUIREMENT: &str = "design_specification_outdoor_air_object_name";
const UNIT_FLOWS: Patterns =
    Patterns("outdoor_air_flow_rate_* maximum_outdoor_air_flow_rate minimum_outdoor_air_flow_rate");
/// Flows closer than this share of each other are the same but for rounding.
const ROUNDING: f64 = 0.01;

/// The outdoor air that a unit or a loop takes in.
#[derive(Clone, Copy, Default)]
struct Intake {
    /// At least what its zones' spaces ask for.
    meets_requirement: bool,
    /// At least this, in m3/s.
    fixed: f64,
    /// At least a share of a supply flow that only a sizing run finds.
    follows_load: bool,
}

/// The highest value of a schedule; 1 if that cannot be told.
pub fn peak(schedule: Object) -> f64 {
    /// Any year will do.
    const YEAR: i16 = 2009;
    if schedule.is("OS:Schedule:Constant") {
        return schedule.number("value").unwrap_or(0.0);
    }
    let highest = |it: Timetable| it.dates.iter().flatten().copied().fold(0.0, f64::max);
    Timetable::of(schedule, YEAR).map_or(1.0, highest)
}

/// Works out what servers deliver, and each loop and schedule only once.
struct Meter<'a> {
    model: &'a Document,
    /// Of every zone, once one is needed.
    served: HashMap<ObjectId, Served>,
    peaks: HashMap<ObjectId, f64>,
    loops: HashMap<ObjectId, Option<(Intake, Served)>>,
}

impl<'a> Meter<'a> {
    fn new(model: &'a Document) -> Self {
        let (served, peaks, loops) = Default::default();
        Self { model, served, peaks, loops }
    }

    fn served(&mut self, zone: ObjectId) -> Served {
        if self.served.is_empty() {
            let zones: Vec<_> = self.model.of_type("OS:ThermalZone").map(|it| it.id).collect();
            self.served.extend(zones.iter().copied().zip(Served::zones(self.model, &zones)));
        }
        self.served[&zone]
    }

    fn peak(&mut self, object: Object, field: &str) -> Option<f64> {
        let schedule = object.target(field)?;
        Some(*self.peaks.entry(schedule.id).or_insert_with(|| peak(schedule)))
    }

    fn of_unit(&mut self, unit: Object) -> Option<Intake> {
        let is_a_flow = |at: &usize| match unit.field_at(*at).map(|field| &*field.key) {
            Some("supply_air_flow_rate") => unit.is("OS:ZoneHVAC:EnergyRecoveryVentilator"),
            Some("maximum_outdoor_air_flow_rate") => !unit.is("OS:ZoneHVAC:UnitVentilator"),
            key => key.is_some_and(|key| UNIT_FLOWS.matches(key)),
        };
        let mut intake = Intake { meets_requirement: IDEAL.has(unit), ..Intake::default() };
        for flow in (0..unit.value_count()).filter(is_a_flow).map(|at| unit.value(at)) {
            match number(&flow) {
                Some(flow) => intake.fixed = intake.fixed.max(flow),
                None => intake.meets_requirement |= !flow.is_empty(),
            }
        }
        let opening = self.peak(unit, "outdoor_air_schedule_name").unwrap_or(1.0);
        intake.fixed *= opening;
        (opening > 0.0 && (intake.meets_requirement || intake.fixed > 0.0)).then_some(intake)
    }

    fn of_loop(&mut self, air: &AirLoop) -> Option<Intake> {
        let (controller, sizing) = (air.outdoor_air()?.1.controller?, air.sizing()?);
        if controller.number("maximum_outdoor_air_flow_rate") == Some(0.0) {
            return None;
        }
        let opening = self.peak(controller, "minimum_outdoor_air_schedule_name").unwrap_or(1.0);
        let least = controller.number("minimum_outdoor_air_flow_rate");
        let least = least.or(sizing.number("design_outdoor_air_flow_rate"));
        let by_zone = controller.target("controller_mechanical_ventilation");
        let by_zone = by_zone.and_then(|it| self.peak(it, "availability_schedule")) > Some(0.0);
        let share = self.peak(controller, "minimum_fraction_of_outdoor_air_schedule_name");
        let (share, supply) =
            (share.unwrap_or(0.0), air.object.number("design_supply_air_flow_rate"));
        let is_sized_for_it = says(sizing, "type_of_load_to_size_on", "VentilationRequirement");
        let is_a_sized_share = share > 0.0 && supply.is_none();
        let intake = Intake {
            meets_requirement: opening > 0.0 && (least.is_none() || by_zone) || is_a_sized_share,
            fixed: (least.unwrap_or(0.0) * opening).max(supply.unwrap_or(0.0) * share),
            follows_load: is_a_sized_share && !is_sized_for_it,
        };
        (intake.meets_requirement || intake.fixed > 0.0).then_some(intake)
    }

    /// A server's intake with all that it serves. `None` if it can bring no outdoor air.
    fn intake(&mut self, zone: ObjectId, server: &Server) -> Option<(Intake, Served)> {
        let air = match *server {
            Server::Loop { air, .. } => air,
            Server::Unit(unit) => return Some((self.of_unit(unit)?, self.served(zone))),
            // The SDK's translator gives such a zone its spaces' outdoor air.
            Server::IdealAir => {
                let intake = Intake { meets_requirement: true, ..Intake::default() };
                return Some((intake, self.served(zone)));
            }
        };
        if !self.loops.contains_key(&air.object.id) {
            let found = self.of_loop(air).map(|intake| {
                let all: Vec<_> = air.zones().iter().map(|it| self.served(it.id)).collect();
                (intake, Served::total(&all))
            });
            self.loops.insert(air.object.id, found);
        }
        self.loops[&air.object.id]
    }

    /// A zone's share in m3/s. What is beyond the requirement is shared by floor area.
    fn flow(&mut self, zone: ObjectId, server: &Server) -> Option<f64> {
        let ((intake, all), own) = (self.intake(zone, server)?, self.served(zone));
        let total = intake.total(&all);
        Some(match total - all.outdoor_air_m3s {
            short if short < 0.0 => total * own.outdoor_air_m3s / all.outdoor_air_m3s,
            _ if all.floor_area_m2 <= 0.0 => own.outdoor_air_m3s,
            extra => own.outdoor_air_m3s + extra * own.floor_area_m2 / all.floor_area_m2,
        })
    }
}

impl Intake {
    fn total(&self, served: &Served) -> f64 {
        self.fixed.max(if self.meets_requirement { served.outdoor_air_m3s } else { 0.0 })
    }
}

/// The least outdoor air that each zone's systems bring it at design occupancy, in m3/s, with its
/// multiplier. It leaves out what only a sizing run finds: an economizer's air, and the extra that
/// a multi-zone ventilation procedure or a share of an autosized supply flow calls for.
pub fn design_outdoor_air(model: &Document, zones: &[ObjectId]) -> Vec<f64> {
    let layout = Layout::new(model);
    let (servers, mut meter) = (servers::by_zone(&layout), Meter::new(model));
    let total = |zone: &ObjectId| {
        let own = servers.get(zone).into_iter().flatten();
        own.filter_map(|server| meter.flow(*zone, server)).fold(0.0, |sum, flow| sum + flow)
    };
    zones.iter().map(total).collect()
}

/// What must change so that no outdoor air is lost or doubled.
#[derive(Default)]
pub struct Ventilation {
    zones: Vec<TakenZone>,
    /// Zones whose spaces must ask for more: what they ask and what they got, in m3/s-m2.
    raised: Vec<(ObjectId, [f64; 2])>,
    /// The controller and the sizing of each loop that loses zones, and the share that it keeps.
    thinned: HashMap<[ObjectId; 2], f64>,
    /// Zones that have lost their dedicated system.
    undedicated: Vec<ObjectId>,
    warnings: Vec<String>,
}

impl Ventilation {
    pub fn plan(model: &Document, fates: &Fates) -> Self {
        let (mut plan, mut meter) = (Self::default(), Meter::new(model));
        let (mut doubled, mut topped, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
        for (zone, servers) in fates {
            let (zone, mut kept, mut lost) = (*zone, None, None);
            for (fate, server) in servers {
                let Some(flow) = meter.flow(zone, server) else { continue };
                *if *fate == Fate::Goes { &mut lost } else { &mut kept }.get_or_insert(0.0) += flow;
                if let (Fate::Goes, Server::Loop { air, .. }) = (fate, server)
                    && let Some((intake, all)) = meter.intake(zone, server)
                {
                    unknown.extend(intake.follows_load.then_some(zone));
                    plan.thin(air, flow / intake.total(&all).max(f64::EPSILON));
                }
            }
            let mut is_ventilated = kept.is_some();
            if let Some(lost) = lost.filter(|lost| *lost > 0.0) {
                let Served { outdoor_air_m3s: asked, floor_area_m2: area, .. } = meter.served(zone);
                is_ventilated = kept >= Some(asked * (1.0 - ROUNDING));
                if is_ventilated {
                    doubled.push(zone);
                } else if lost > asked * (1.0 + ROUNDING) && area > 0.0 {
                    plan.raised.push((zone, [asked / area, lost / area]));
                } else if kept > Some(0.0) && lost < asked * (1.0 - ROUNDING) {
                    topped.push(zone);
                }
            }
            plan.undedicated.extend((kept.is_none() && lost.is_some()).then_some(zone));
            let was_ventilated = kept.or(lost).is_some();
            plan.zones.push(TakenZone { zone, was_ventilated, is_ventilated });
        }
        let raised: Vec<_> = plan.raised.iter().map(|(zone, _)| *zone).collect();
        let notes = [
            (
                raised,
                "got more outdoor air, by a flow typed into the old system, than the spaces \
                      asked for. The spaces now ask for that much, so that a new system brings it.",
            ),
            (
                doubled,
                "got outdoor air from what is removed, on top of all that the spaces ask for \
                       from a system that stays. That extra air is gone.",
            ),
            (
                topped,
                "got only a part of the outdoor air from what is removed, and the rest from a \
                 system that stays. A new system brings all that the spaces ask for, on top of that.",
            ),
            (
                unknown,
                "got a fixed share of the supply air from outdoors. A new system brings what \
                       the spaces ask for, which may be less: check their outdoor air.",
            ),
        ];
        plan.warnings.extend(notes.iter().filter_map(|(zones, text)| about(model, zones, text)));
        plan
    }

    fn thin(&mut self, air: &AirLoop, share: f64) {
        let controller = air.outdoor_air().and_then(|(_, system)| system.controller);
        if let Some((controller, sizing)) = controller.zip(air.sizing()) {
            *self.thinned.entry([controller.id, sizing.id]).or_insert(1.0) -= share;
        }
    }

    pub fn carry_out(self, b: &mut Builder, taken: &mut Taken) -> Result<(), Rejected> {
        for (zone, rates) in self.raised {
            let spaces = b.object(zone).pointed_at_by("OS:Space", "thermal_zone_name");
            for space in spaces.into_iter().map(|it| it.id).collect::<Vec<_>>() {
                raise(b, space, rates)?;
            }
        }
        for (holders, share) in self.thinned {
            let fields = ["minimum_outdoor_air_flow_rate", "design_outdoor_air_flow_rate"];
            for (id, field) in holders.into_iter().zip(fields) {
                let flow =
                    b.object(id).number(field).filter(|flow| *flow > 0.0 && share > ROUNDING);
                b.set(id, &[(field, flow.map(|flow| flow * share).into())])?;
            }
        }
        for zone in self.undedicated {
            if let Some(sizing) = sizing_of(b.object(zone)).map(|it| it.id) {
                b.set(sizing, fields! { account_for_dedicated_outdoor_air_system: false })?;
            }
        }
        taken.zones = self.zones;
        taken.warnings.extend(self.warnings);
        Ok(())
    }
}

/// Gives a space a requirement of its own, as others may share the one that it has.
fn raise(b: &mut Builder, space: ObjectId, [asked, got]: [f64; 2]) -> Result<(), Rejected> {
    const PER_AREA: &str = "outdoor_air_flow_per_floor_area";
    let old = outdoor_air_of(b.object(space));
    let per_area = old.and_then(|old| old.number(PER_AREA)).unwrap_or(0.0);
    let per_area = match old.is_some_and(|old| says(old, "outdoor_air_method", "Maximum")) {
        true => per_area.max(got),
        false => per_area + got - asked,
    };
    let (per_area, old) = (format!("{per_area:.9}"), old.map(|old| old.id));
    let name = format!("{} Outdoor Air As Delivered", b.name(space));
    let new = b.shared(&format!("{old:?} {per_area}"), |b| {
        let new = b.make("DesignSpecification:OutdoorAir", &name, &[])?;
        if let Some(old) = old {
            let own = b.object(new).values().take(2).map(String::from);
            let values = own.chain(b.object(old).values().skip(2).map(String::from)).collect();
            b.model.set_all(new, values)?;
        }
        b.set(new, &[(PER_AREA, per_area.into())])?;
        Ok(new)
    })?;
    b.set(space, &[(REQUIREMENT, new.into())])
}
