//! The view of a model's HVAC: a diagram of each loop, and one of the equipment in zones.

mod diagram;

use bem_building::patterns::bare_type;
use bem_document::{Document, Object, Rejected, clipped, did_you_mean, reject};
use bem_hvac::layout::{Component, Delivery, Layout, Path, Role, Setpoint, Step, outdoor_unit_of};
use serde_json::json;

use self::diagram::{Part, Plan, Unit};
use crate::colours::{self, Colour};
use crate::drawing::Drawing;
use crate::geometry::building_name;
use crate::picture::frame;
use crate::view::{Block, Section, Shown, View};
use crate::words::counted;

/// For a picture or a sheet of paper, and for a page that scrolls.
const BRIEF: Plan = Plan { most_branches: 6 };
const WHOLE: Plan = Plan { most_branches: 500 };
const LISTED: usize = 50;

pub(crate) struct System {
    pub name: String,
    pub about: String,
    sides: Sides,
}

enum Sides {
    Loop { supply: Part, demand: Part },
    Rows(Vec<Part>),
}

impl System {
    fn drawn(&self, plan: Plan) -> Drawing {
        match &self.sides {
            Sides::Loop { supply, demand } => plan.ring(supply, demand),
            Sides::Rows(rows) => plan.rows(rows),
        }
    }

    pub fn brief(&self) -> Drawing {
        self.drawn(BRIEF)
    }
}

/// The page begins with the loop that is named, which is also the one in the picture.
pub fn loops(model: &Document, name: Option<&str>) -> Result<Shown, Rejected> {
    let layout = Layout::new(model);
    let mut systems = systems(&layout);
    if let Some(name) = name {
        let names: Vec<_> = systems.iter().map(|system| &*system.name).collect();
        let Some(at) = names.iter().position(|own| own.eq_ignore_ascii_case(name.trim())) else {
            reject!(
                "The loop {:?} was not found.{} Leave out loop_name to see which there are.",
                clipped(name, 200),
                did_you_mean(name, &names)
            );
        };
        systems[..=at].rotate_right(1);
    }
    let lack = match systems.is_empty() {
        _ if !layout.templates.is_empty() => {
            Some("HVACTemplate objects become loops only in a run. Give its run_id to see them.")
        }
        true => Some("This model has no loops and no zone equipment."),
        false => None,
    };
    let facts = json!({
        "pictured": systems.first().map(|system| &system.name),
        "diagram_count": systems.len(),
        "diagrams": systems.iter().take(LISTED).map(|system| &system.name).collect::<Vec<_>>(),
        "warnings": lack.as_slice(),
    });
    let picture =
        systems.first().map(|it| Drawing::stack([frame::heading(&it.name, &it.about), it.brief()]));
    let option = |it: &System| {
        Section::new(
            &it.name,
            vec![Block::Diagram { title: it.about.clone(), drawing: it.drawn(WHOLE) }],
        )
    };
    let options: Vec<_> = systems.iter().map(option).collect();
    let choice = (!options.is_empty()).then(|| Block::Choice {
        label: "System".into(),
        options,
        has_search: false,
    });
    let blocks = lack.map(|lack| Block::Warning(lack.into())).into_iter().chain(choice).collect();
    let subtitle = format!(
        "{}, {}",
        counted(layout.air_loops.len(), "air loop"),
        counted(layout.plant_loops.len(), "plant loop")
    );
    let view = View::new(format!("HVAC of {}", building_name(model)), subtitle, blocks);
    Ok(Shown { view, picture, facts })
}

pub(crate) fn systems(layout: &Layout) -> Vec<System> {
    let air = layout.air_loops.iter().map(|it| System {
        name: name(it.object),
        about: format!("An air loop that serves {}.", counted(it.zones().len(), "zone")),
        sides: Sides::Loop {
            supply: path(layout, &it.supply),
            demand: Part::Parallel(it.demand.iter().map(|to| delivery(layout, to)).collect()),
        },
    });
    let shared = layout.shared_outdoor_air.iter().map(|it| {
        let served = it.air_loops.iter().map(|air| Part::Unit(unit_of(*air, colours::GREEN)));
        let row = [
            Part::Mark("Outdoor air".into()),
            path(layout, &it.air.intake),
            Part::Parallel(served.collect()),
        ];
        System {
            name: name(it.object),
            about: format!(
                "It treats the outdoor air of {}.",
                counted(it.air_loops.len(), "air loop")
            ),
            sides: Sides::Rows(vec![Part::Series(row.into())]),
        }
    });
    let plants = layout.plant_loops.iter().map(|it| {
        let loads = it
            .demand
            .components()
            .into_iter()
            .filter(|it| ![Role::Pipe, Role::Pump].contains(&it.role));
        System {
            name: name(it.object),
            about: format!("A plant loop with {}.", counted(loads.count(), "load")),
            sides: Sides::Loop {
                supply: path(layout, &it.supply),
                demand: path(layout, &it.demand),
            },
        }
    });
    air.chain(shared).chain(plants).chain(zone_equipment(layout)).collect()
}

/// Air terminals are in the diagrams of their loops.
fn zone_equipment(layout: &Layout) -> Option<System> {
    let rows = layout.zones.iter().filter_map(|zone| {
        let own = zone.equipment.iter().filter(|unit| unit.role != Role::Terminal);
        let mut units: Vec<_> = own.map(|unit| component(layout, unit)).collect();
        if zone.has_ideal_air && zone.zone.is("OS:ThermalZone") {
            let (kind, name) = ("Ideal air loads".into(), String::new());
            units.push(Part::Unit(Unit {
                kind,
                name,
                remarks: Vec::new(),
                colour: colours::SLATE,
            }));
        }
        let units = if units.len() > 1 { Part::Parallel(units) } else { units.pop()? };
        Some(Part::Series(vec![units, Part::Unit(unit_of(zone.zone, colours::GREEN))]))
    });
    let rows: Vec<_> = rows.collect();
    (!rows.is_empty()).then(|| System {
        name: "Zone equipment".into(),
        about: format!("The units that stand in {}.", counted(rows.len(), "zone")),
        sides: Sides::Rows(rows),
    })
}

fn name(object: Object) -> String {
    clipped(&object.name().unwrap_or_default(), 200)
}

fn path(layout: &Layout, steps: &Path) -> Part {
    let parts = steps.0.iter().filter_map(|step| match step {
        Step::Node(node) => {
            // These only pass another node's setpoint on.
            let own = |it: &&Setpoint| !bare_type(it.manager).ends_with(":MixedAir");
            let words: Vec<_> = node.setpoints.iter().filter(own).map(Setpoint::summary).collect();
            (!words.is_empty())
                .then(|| Part::Mark(format!("Setpoint {}", words.join("; ").replace(" C", " °C"))))
        }
        Step::Component(it) => (it.role != Role::Pipe).then(|| component(layout, it)),
        Step::Parallel(it) => {
            Some(Part::Parallel(it.branches.iter().map(|it| path(layout, it)).collect()))
        }
    });
    Part::Series(parts.collect())
}

fn delivery(layout: &Layout, to: &Delivery) -> Part {
    let plenum = |plenum: &Object| Part::Unit(unit_of(*plenum, colours::GREY));
    let terminal = to.terminal.iter().map(|terminal| {
        let mut whole = unit(layout, terminal);
        whole.remarks.extend(terminal.parts.iter().map(|part| {
            let on = unit(layout, part).remarks.join(", ");
            format!("With {} {on}", part.role.name().replace('_', " "))
        }));
        Part::Unit(whole)
    });
    let parts = (to.supply_plenums.iter().map(plenum).chain(terminal))
        .chain([Part::Unit(unit_of(to.zone, colours::GREEN))])
        .chain(to.return_plenums.iter().map(plenum));
    Part::Series(parts.collect())
}

fn component(layout: &Layout, it: &Component) -> Part {
    let mut whole = unit(layout, it);
    if let Some(air) = &it.outdoor_air {
        let intake = air.intake.components();
        whole.remarks.push(match &*air.economizer() {
            "NoEconomizer" => "No economizer".into(),
            control => format!("Economizer: {control}"),
        });
        let relief = air.relief.components().into_iter();
        whole.remarks.extend(relief.map(|it| format!("Relief through {}", name(it.object))));
        return Part::Mixer(whole, intake.into_iter().map(|it| unit(layout, it)).collect());
    }
    if it.parts.is_empty() {
        return Part::Unit(whole);
    }
    let inside = Part::Series(it.parts.iter().map(|part| component(layout, part)).collect());
    let title = [format!("{} ({})", whole.name, whole.kind)].into_iter().chain(whole.remarks);
    Part::Casing(title.collect::<Vec<_>>().join(" "), inside.into())
}

fn unit(layout: &Layout, it: &Component) -> Unit {
    let plants = layout.plants_of(it.object.id).into_iter().map(|plant| plant.object);
    let sources = plants.chain(outdoor_unit_of(it.object));
    let remarks = sources.map(|source| format!("on {}", name(source))).collect();
    Unit { remarks, ..unit_of(it.object, colour(it.role)) }
}

fn unit_of(object: Object, colour: Colour) -> Unit {
    let kind = bare_type(object).trim_start_matches("AirLoopHVAC:").into();
    Unit { kind, name: name(object), remarks: Vec::new(), colour }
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
