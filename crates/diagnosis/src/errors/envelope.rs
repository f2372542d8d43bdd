//! Mends for surfaces and constructions.

use bem_building::contents::layers;
use bem_building::patterns::{Patterns, says};
use bem_document::{Object, number};
use foldhash::HashMap;
use serde_json::{Map, json};

use super::Case;
use crate::ToolCall;
use crate::advice::Mend;
use crate::models::name_of;

const OPENINGS: &str = "FenestrationSurface:Detailed SubSurface Window* Door* GlazedDoor*";
const SURFACES: &str = "BuildingSurface:Detailed Surface Wall:* Floor:* Roof* Ceiling:*";
/// The engine takes vertices within a centimetre for one.
const SLIVER_M: f64 = 0.01;

pub(super) fn integrity<'a>(_: &Case<'a, '_>) -> Option<Mend<'a>> {
    Some(Mend::start("", vec![ToolCall::new("check_model_integrity", json!({}))]))
}

pub(super) fn mirror<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let one = case.first(SURFACES)?;
    let (other, construction) =
        (one.target("outside_boundary_condition_object")?, one.target("construction_name")?);
    let detail = format!("The calls take {} for the side that is right.", name_of(one));
    // OpenStudio reverses a construction that both sides share.
    if case.is_osm() {
        let call = ToolCall::update(other, json!({ "construction_name": name_of(construction) }));
        return Some(Mend::whole(detail, vec![call]));
    }
    let (name, known) =
        (format!("{:.90} Reversed", name_of(construction)), construction.object_type()?);
    let reversed = construction.targets().into_iter().rev().zip(1..);
    let fields: Map<_, _> =
        reversed.map(|((_, layer), at)| (known.key_at(at), json!(name_of(layer)))).collect();
    let calls = vec![
        ToolCall::add("Construction", &name, fields.into()),
        ToolCall::update(other, json!({ "construction_name": name })),
    ];
    (construction.is("Construction") && case.own.named(&name).next().is_none())
        .then(|| Mend::whole(detail, calls))
}

pub(super) fn usual_construction<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let surface = case.first(OPENINGS).or(case.first(SURFACES))?;
    let wrong = surface.target("construction_name")?;
    let is_alike = |it: &Object| {
        ["surface_type", "sub_surface_type", "outside_boundary_condition"]
            .iter()
            .all(|field| surface.get(field).is_none_or(|own| says(*it, field, &own)))
    };
    let mut counts = HashMap::<_, usize>::default();
    let alike = case.own.of_type(&surface.type_name()).filter(is_alike);
    for used in alike.filter_map(|it| it.target("construction_name")).filter(|it| it.id != wrong.id)
    {
        *counts.entry(name_of(used)).or_default() += 1;
    }
    let (usual, _) = counts.into_iter().max_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0)))?;
    let call = ToolCall::update(surface, json!({ "construction_name": usual }));
    Some(Mend::whole(format!("Most surfaces like it have {usual}."), vec![call]))
}

pub(super) fn blind_opening<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    Some(Mend::whole(
        "The call takes the host's boundary for right.",
        vec![ToolCall::remove(case.first(OPENINGS)?)],
    ))
}

/// Each coordinate's position and value.
fn coordinates(surface: Object) -> Vec<(usize, f64)> {
    let positions = (0..surface.value_count())
        .filter(|at| Patterns("vertex*coordinate*").has_field(surface, *at));
    positions.filter_map(|at| Some((at, number(&surface.value(at))?))).collect()
}

fn flip(surface: Object) -> Option<Mend> {
    let all = coordinates(surface);
    let reversed = all.chunks(3).rev().flatten().map(|(_, value)| json!(value));
    Some(Mend::whole(
        "",
        vec![ToolCall::set(surface, all.iter().map(|(at, _)| *at).zip(reversed))?],
    ))
}

pub(super) fn flip_opening<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    flip(case.first(OPENINGS)?)
}

pub(super) fn flip_surface<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    flip(case.first(SURFACES)?)
}

pub(super) fn empty_zone<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let zone = case.first("Zone ThermalZone Space")?;
    let is_used =
        crate::models::users_of(zone).any(|it| Patterns(SURFACES).has(it) || it.is("OS:Space"));
    (!is_used).then(|| Mend::whole("", vec![ToolCall::remove(zone)]))
}

pub(super) fn layers_of<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let construction = case.first("Construction*")?;
    let call = ToolCall::new(
        "get_construction_details",
        json!({ "construction_name": name_of(construction) }),
    );
    Some(
        Mend::start("", vec![call])
            .about([construction])
            .about(layers(construction).into_iter().flatten()),
    )
}

/// The engine only counts them.
pub(super) fn slivers<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let is_sliver = |surface: &Object| {
        let all = coordinates(*surface);
        let corners: Vec<_> = all.chunks_exact(3).collect();
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let real = edges
            .filter(|(from, to)| from.iter().zip(**to).any(|(a, b)| (a.1 - b.1).abs() >= SLIVER_M));
        !corners.is_empty() && real.count() < 3
    };
    let all = Patterns(SURFACES).objects(case.own).chain(Patterns(OPENINGS).objects(case.own));
    let slivers: Vec<_> = all.filter(is_sliver).take(20).collect();
    Some(Mend::whole("", slivers.iter().copied().map(ToolCall::remove).collect()).about(slivers))
}
