//! The report's sections on what was simulated.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use bem_building::contents::Timetable;
use bem_document::Document;
use bem_hvac::layout::Layout;
use bem_results::Envelope;

use super::Sources;
use super::performance::filled;
use crate::chart::{Axis, Chart, Plot};
use crate::colours::Colour;
use crate::drawing::Drawing;
use crate::geometry::multiplier_note;
use crate::picture::Camera;
use crate::results::Result;
use crate::results::series::heat_map;
use crate::scene::Scene;
use crate::schedules::{is_weekday, mean_day, profiles};
use crate::view::{Block, Table};
use crate::words::figure;

/// Of each kind of system. A school has dozens of air loops that are all alike.
const DIAGRAMS: usize = 4;
/// Of each kind of load.
const SCHEDULES: usize = 2;

pub fn drawing(model: &Document) -> Option<Drawing> {
    let (scene, _) = Scene::of(model);
    let title = "Seen from the south-east";
    (!scene.faces.is_empty()).then(|| {
        Drawing::of_scene(&scene, Camera::default(), title, multiplier_note(model).trim_start())
    })
}

/// A still picture, as that prints.
pub fn picture(run: &Sources) -> Result<Vec<Block>> {
    let image = drawing(run.model).map(|drawing| Block::Image {
        data: BASE64_STANDARD.encode(drawing.to_png()),
        description: "The building's surfaces, coloured by type".into(),
    });
    Ok(image.into_iter().collect())
}

pub fn weather(run: &Sources) -> Result<Vec<Block>> {
    let outdoors = run.hourly("Site Outdoor Air Drybulb Temperature")?;
    outdoors
        .iter()
        .map(|it| heat_map(it, "Outdoor temperature", "Standard time.").map(Block::Chart))
        .collect()
}

/// The count and the area of those that are built alike, by the columns that describe them.
#[derive(Default)]
struct Kinds(BTreeMap<Vec<String>, (usize, f64)>);

impl Kinds {
    fn add(&mut self, columns: Vec<String>, area_m2: f64) {
        let (count, area) = self.0.entry(columns).or_default();
        (*count, *area) = (*count + 1, *area + area_m2);
    }

    fn table(self, run: &Sources, title: &str, columns: &[&str]) -> Vec<Block> {
        let unit = run.unit("m2");
        let rows = self
            .0
            .into_iter()
            .map(|(own, (count, area))| [own, vec![count.to_string(), unit.figure(area)]].concat());
        filled(Table::new(
            title,
            &[columns, &["Count", &unit.titled("Area")]].concat(),
            rows.collect(),
        ))
    }
}

pub fn opaque(run: &Sources) -> Result<Vec<Block>> {
    let (envelope, unit, mut kinds) =
        (Envelope::read(run.sql)?, run.unit("W/m2-K"), Kinds::default());
    let doors = envelope.doors.iter().map(|door| (door, true));
    for (it, is_door) in envelope.opaque.iter().map(|it| (it, false)).chain(doors) {
        let element = match it.tilt.unwrap_or(90.0) {
            _ if is_door => "Door",
            ..60.0 => "Roof",
            ..120.0 => "Wall",
            _ => "Floor",
        };
        let u_factor = it.u_factor.map(|it| unit.figure(it)).unwrap_or_default();
        kinds.add(vec![it.construction.clone(), element.into(), u_factor], it.net_area_m2);
    }
    let columns = ["", "Element", &unit.titled("U-factor with films")];
    Ok(kinds.table(run, "Exterior constructions, less their openings", &columns))
}

pub fn windows(run: &Sources) -> Result<Vec<Block>> {
    let (unit, mut kinds) = (run.unit("W/m2-K"), Kinds::default());
    for it in Envelope::read(run.sql)?.fenestration {
        let figures = [it.u_factor.map(|it| unit.apply(it)), it.shgc, it.visible_transmittance];
        let figures = figures.map(|value| value.map(figure).unwrap_or_default());
        kinds.add([it.construction].into_iter().chain(figures).collect(), it.area_m2);
    }
    let columns = [
        "",
        &unit.titled("U-factor of the glass"),
        "Solar heat gain coefficient",
        "Visible transmittance",
    ];
    Ok(kinds.table(run, "Exterior glazing", &columns))
}

/// The engine lists only the schedules whose limits are named `Fraction`, so this reads the model.
pub fn weekdays(run: &Sources) -> Result<Vec<Block>> {
    let (mut days, new_year) = (Vec::new(), jiff::civil::date(2023, 1, 1));
    for (label, load, field) in [
        ("People", "People", "number_of_people_schedule_name"),
        ("Lights", "Lights", "schedule_name"),
        ("Equipment", "ElectricEquipment", "schedule_name"),
    ] {
        let mut uses = BTreeMap::new();
        for schedule in run.model.of_type(load).filter_map(|it| it.target(field)) {
            uses.entry(schedule.name().unwrap_or_default()).or_insert((schedule, 0)).1 += 1;
        }
        let mut uses = Vec::from_iter(uses);
        uses.sort_by_key(|(_, (_, count))| std::cmp::Reverse(*count));
        let is_one = uses.len() == 1;
        for (name, (schedule, _)) in uses.into_iter().take(SCHEDULES) {
            if let Ok(year) = Timetable::of(schedule, new_year.year()) {
                let hours = mean_day(&year, new_year, is_weekday);
                let label = if is_one { label.into() } else { format!("{label} ({name})") };
                days.push((label, Colour::nth(days.len()), hours));
            }
        }
    }
    if days.is_empty() {
        return Ok(Vec::new());
    }
    let plot = Plot::Lines { axis: Axis::HourOfDay, lines: profiles(days) };
    let note = "The schedules that most loads follow, averaged over the year.";
    Ok(vec![Block::Chart(Chart::new("A weekday", note, "Share of the full load".into(), plot))])
}

pub fn hvac(run: &Sources) -> Result<Vec<Block>> {
    let layout = Layout::new(run.model);
    let (mut blocks, mut rows) = (Vec::new(), Vec::new());
    let air_loops = layout.air_loops.len();
    for (at, system) in crate::loops::systems(&layout, run.system).into_iter().enumerate() {
        if at.checked_sub(air_loops).unwrap_or(at) < DIAGRAMS {
            blocks.push(Block::Diagram {
                title: format!("{}. {}", system.name, system.about),
                drawing: system.brief(),
            });
        } else {
            rows.push(vec![system.name, system.about]);
        }
    }
    blocks.extend(filled(Table::new("Other systems", &[], rows)));
    Ok(blocks)
}
