//! The report's sections on what was simulated.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use bem_document::Document;
use bem_hvac::layout::Layout;
use bem_results::Envelope;

use super::Sources;
use super::performance::filled;
use crate::drawing::Drawing;
use crate::picture::Camera;
use crate::results::Result;
use crate::results::series::heat_map;
use crate::scene::Scene;
use crate::view::{Block, Table};
use crate::words::figure;

/// Of each kind of system. A school has dozens of air loops that are all alike.
const DIAGRAMS: usize = 4;

pub fn drawing(model: &Document) -> Option<Drawing> {
    let (scene, _) = Scene::of(model);
    let title = "Seen from the south-east";
    (!scene.faces.is_empty()).then(|| {
        Drawing::of_scene(
            &scene,
            Camera::default(),
            title,
            "A zone with a multiplier is drawn once.",
        )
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
