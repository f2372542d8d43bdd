//! The view of a model's HVAC: a diagram of each loop, and one of the equipment in zones.

mod diagram;
mod parts;

use bem_document::{Document, Rejected, clipped, did_you_mean, reject};
use bem_hvac::layout::{Layout, Role};
use bem_results::units;
use serde_json::json;

use self::diagram::{Part, Plan, Unit};
use self::parts::{Parts, name, unit_of};
use crate::colours;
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
    let mut systems = systems(&layout, units::System::Si);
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
        chosen: 0,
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

pub(crate) fn systems<'a>(layout: &'a Layout<'a>, system: units::System) -> Vec<System> {
    let parts = Parts { layout, system, plant: None };
    // A picture shows the first, and a report the first few.
    let mut air: Vec<_> = layout.air_loops.iter().collect();
    air.sort_by_cached_key(|it| std::cmp::Reverse(it.zones().len()));
    let air = air.into_iter().map(|it| System {
        name: name(it.object),
        about: format!("An air loop that serves {}.", counted(it.zones().len(), "zone")),
        sides: Sides::Loop { supply: parts.path(&it.supply), demand: parts.demand(&it.demand) },
    });
    let shared = layout.shared_outdoor_air.iter().map(|it| {
        let served = it.air_loops.iter().map(|air| Part::Unit(unit_of(*air, colours::GREEN)));
        let row = [
            Part::Mark("Outdoor air".into()),
            parts.path(&it.air.intake),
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
        let parts = Parts { plant: Some(it.object.id), ..parts };
        let loads = it
            .demand
            .components()
            .into_iter()
            .filter(|it| ![Role::Pipe, Role::Pump].contains(&it.role));
        System {
            name: name(it.object),
            about: format!("A plant loop with {}.", counted(loads.count(), "load")),
            sides: Sides::Loop { supply: parts.path(&it.supply), demand: parts.path(&it.demand) },
        }
    });
    air.chain(shared).chain(plants).chain(zone_equipment(parts)).collect()
}

/// Air terminals are in the diagrams of their loops.
fn zone_equipment(parts: Parts) -> Option<System> {
    let rows = parts.layout.zones.iter().filter_map(|zone| {
        let own = zone.equipment.iter().filter(|unit| unit.role != Role::Terminal);
        let mut units: Vec<_> = own.map(|unit| parts.component(unit)).collect();
        if zone.has_ideal_air && zone.zone.is("OS:ThermalZone") {
            let (kind, name) = ("Ideal air loads".into(), String::new());
            units.push(Part::Unit(Unit { kind, name, ..unit_of(zone.zone, colours::SLATE) }));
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
