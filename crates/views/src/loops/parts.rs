//! Loops and equipment as the parts of a diagram.

use bem_building::patterns::bare_type;
use bem_document::{Object, ObjectId, clipped};
use bem_hvac::layout::{Component, Delivery, Layout, Path, Role, Setpoint, Step, outdoor_unit_of};
use bem_results::units::{self, System};

use super::diagram::{Part, Unit};
use crate::colours::{self, Colour};
use crate::words::{self, figure};

#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub layout: &'a Layout<'a>,
    /// Of setpoints.
    pub system: System,
    /// The plant loop that is being drawn, which its loads need not name.
    pub plant: Option<ObjectId>,
}

impl Parts<'_> {
    pub fn path(self, path: &Path) -> Part {
        let parts = path.0.iter().filter_map(|step| match step {
            Step::Node(node) => {
                // These only pass another node's setpoint on.
                let own = |it: &&Setpoint| !bare_type(it.manager).ends_with(":MixedAir");
                let words: Vec<_> =
                    node.setpoints.iter().filter(own).map(|it| self.setpoint(it)).collect();
                (!words.is_empty()).then(|| Part::Mark(format!("Setpoint {}", words.join("; "))))
            }
            Step::Component(it) => (it.role != Role::Pipe).then(|| self.component(it)),
            Step::Parallel(it) => {
                Some(Part::Parallel(it.branches.iter().map(|it| self.path(it)).collect()))
            }
        });
        Part::Series(parts.collect())
    }

    fn setpoint(self, setpoint: &Setpoint) -> String {
        let summary = setpoint.summary();
        let Some(range) = setpoint.range.filter(|_| setpoint.unit() == "C") else { return summary };
        let unit = units::shown("C", self.system);
        let mut ends = Vec::from(range.map(|end| figure(unit.apply(end))));
        ends.dedup();
        let mut basis = summary.find(", ").map_or("", |at| &summary[at..]).to_owned();
        if let Some(offset) = setpoint.manager.number("offset_temperature_difference") {
            let step = units::shown("deltaC", self.system);
            let shown = format!("{:+.1} {}", step.apply(offset), words::unit(step.unit));
            basis = basis.replace(&format!("{offset:+.1} K"), &shown);
        }
        format!("{}\u{a0}{}{basis}", ends.join(" to "), words::unit(unit.unit))
    }

    /// Plenums that all zones share are drawn once.
    pub fn demand(self, all: &[Delivery]) -> Part {
        let plenums = |to: &Delivery| {
            [&to.supply_plenums, &to.return_plenums]
                .map(|side| side.iter().map(|it| it.id).collect::<Vec<_>>())
        };
        let is_shared =
            [0, 1].map(|side| all.iter().all(|to| plenums(to)[side] == plenums(&all[0])[side]));
        let drawn = |side: &[Object], is_wanted: bool| -> Vec<_> {
            side.iter()
                .filter(|_| is_wanted)
                .map(|it| Part::Unit(unit_of(*it, colours::GREY)))
                .collect()
        };
        let between = |to: &Delivery, inside: Vec<Part>, shared: bool| {
            let before = drawn(&to.supply_plenums, is_shared[0] == shared).into_iter();
            Part::Series(
                before
                    .chain(inside)
                    .chain(drawn(&to.return_plenums, is_shared[1] == shared))
                    .collect(),
            )
        };
        let branch = |to: &Delivery| {
            let units = to.terminal.iter().map(|it| self.terminal(it));
            between(
                to,
                units.chain([unit_of(to.zone, colours::GREEN)]).map(Part::Unit).collect(),
                false,
            )
        };
        match all.first() {
            Some(first) => {
                between(first, vec![Part::Parallel(all.iter().map(branch).collect())], true)
            }
            None => Part::Mark("No zones".into()),
        }
    }

    fn terminal(self, terminal: &Component) -> Unit {
        let mut whole = Unit { is_wide: true, ..self.unit(terminal) };
        whole.remarks.extend(terminal.parts.iter().map(|part| {
            let on = self.unit(part).remarks.join(", ");
            format!("with {} {on}", part.role.name().replace('_', " "))
        }));
        whole
    }

    pub fn component(self, it: &Component) -> Part {
        let mut whole = self.unit(it);
        if let Some(air) = &it.outdoor_air {
            whole.remarks.push(match &*air.economizer() {
                "NoEconomizer" => "No economizer".into(),
                control => format!("Economizer: {control}"),
            });
            let relief = air.relief.components().into_iter();
            whole.remarks.extend(relief.map(|it| format!("Relief through {}", name(it.object))));
            return Part::Mixer(
                whole,
                air.intake.components().into_iter().map(|it| self.unit(it)).collect(),
            );
        }
        if it.parts.is_empty() {
            return Part::Unit(whole);
        }
        let inside = Part::Series(it.parts.iter().map(|part| self.component(part)).collect());
        let title = [format!("{} ({})", whole.name, whole.kind)].into_iter().chain(whole.remarks);
        Part::Casing(title.collect::<Vec<_>>().join(" "), inside.into())
    }

    fn unit(self, it: &Component) -> Unit {
        let plants = self.layout.plants_of(it.object.id).into_iter().map(|plant| plant.object);
        let others = plants.filter(|plant| Some(plant.id) != self.plant).map(name);
        let sources = others.chain(outdoor_unit_of(it.object).map(name));
        let remarks = sources.map(|source| format!("on {source}")).collect();
        Unit { remarks, ..unit_of(it.object, colour(it.role)) }
    }
}

pub fn name(object: Object) -> String {
    clipped(&object.name().unwrap_or_default(), 200)
}

pub fn unit_of(object: Object, colour: Colour) -> Unit {
    let kind = bare_type(object).trim_start_matches("AirLoopHVAC:").into();
    Unit { kind, name: name(object), remarks: Vec::new(), colour, is_wide: false }
}

fn colour(role: Role) -> Colour {
    match role {
        Role::HeatingCoil | Role::Boiler | Role::WaterHeater => colours::RED,
        Role::CoolingCoil | Role::Chiller | Role::EvaporativeCooler => colours::BLUE,
        Role::Fan | Role::Pump => colours::ORANGE,
        Role::OutdoorAirSystem | Role::HeatRejection => colours::SKY,
        Role::HeatRecovery | Role::HeatExchanger | Role::HeatPump => colours::PINK,
        _ => colours::SLATE,
    }
}
