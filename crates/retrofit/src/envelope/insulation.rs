//! Brings roofs and walls up to an R-value.

use bem_building::contents::{layers, resistance, thermal};
use bem_building::geometry::net_area;
use bem_building::surfaces::{Kind, boundary, construction, kind, partner};
use bem_building::{AsBuilt, spaces};
use bem_document::units::R_VALUE;
use bem_document::{Document, ObjectId, Rejected, reject, without_noise};
use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Means, Voids, build_of, relayered};
use crate::sharing::{copy, make};
use crate::{Category, Limit, Retrofit, Work, figure};

/// Those of a ceiling and of the attic's floor above it, in m2 K/W, as the engine counts them.
const ATTIC_FILMS: f64 = 0.107_427_1 + 0.162_021_2;
/// Foam board, in W/m K.
const CONDUCTIVITY: f64 = 0.029;
/// No product adds less, in m2 K/W.
const LEAST_WORTH_ADDING: f64 = 0.01;
const MOST_LAYERS: usize = 10;

/// Insulate roofs up to an R-value, that of the whole assembly with its air films. Under an
/// unheated attic the insulation goes on the attic's floor.
///
/// Topics: more roof insulation, attic, R-30.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InsulateRoofs {
    /// In h ft2 F/Btu, as in R-30. Without either value, 30 for roofs and 20 for walls.
    #[schemars(range(min = 1, max = 120))]
    r_value_ip: Option<f64>,
    /// In m2 K/W, in place of r_value_ip.
    #[schemars(range(min = 0.2, max = 21))]
    r_value_si: Option<f64>,
}

/// Insulate exterior walls up to an R-value, that of the whole assembly with its air films.
///
/// Topics: more wall insulation, R-20.
#[derive(Deserialize, JsonSchema)]
pub struct InsulateWalls(InsulateRoofs);

impl Retrofit for InsulateRoofs {
    const NAME: &str = "insulate_roofs";
    const TITLE: &str = "Roof insulation";
    const CATEGORY: Category = Category::Envelope;
    const SUBJECT: &str = "roof that faces outdoors";
    const LIMITS: &[Limit] = Limit::OF_SURFACES;

    fn apply(self, work: &mut Work) -> Result<(), Rejected> {
        insulate(work, Kind::Roof, self.target(30.0)?)
    }
}

impl Retrofit for InsulateWalls {
    const NAME: &str = "insulate_walls";
    const TITLE: &str = "Wall insulation";
    const CATEGORY: Category = Category::Envelope;
    const SUBJECT: &str = "wall that faces outdoors";
    const LIMITS: &[Limit] = Limit::OF_SURFACES;

    fn apply(self, work: &mut Work) -> Result<(), Rejected> {
        insulate(work, Kind::Wall, self.0.target(20.0)?)
    }
}

impl InsulateRoofs {
    /// In m2 K/W.
    fn target(&self, usual_ip: f64) -> Result<f64, Rejected> {
        match (self.r_value_ip, self.r_value_si) {
            (Some(_), Some(_)) => {
                reject!("r_value_ip and r_value_si say the same in two units. Give one of them.")
            }
            (_, Some(si)) => Ok(si),
            (ip, None) => Ok(ip.unwrap_or(usual_ip) * R_VALUE),
        }
    }
}

/// Where the new layer goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// Behind the cladding or under the roofing, so that the sun meets the same face.
    Covered,
    /// On the attic's side of a ceiling, or of the attic's own floor.
    Outermost,
    Innermost,
}

fn insulate(work: &mut Work, wanted: Kind, target: f64) -> Result<(), Rejected> {
    let label = format!("R-{}", figure(target / R_VALUE));
    let (mut made, mut mirrored, mut means) =
        (HashMap::default(), HashMap::default(), Means::new());
    for (id, place, multiplier) in surfaces(work, wanted) {
        let Work { model, outcome, .. } = work;
        let surface = model.object(id);
        let Some((built_of, own)) =
            construction(surface).and_then(|it| Some((it.id, thermal(it)?)))
        else {
            outcome.skip(surface, "it has no construction of known, opaque layers");
            continue;
        };
        let before = match place {
            Place::Covered => 1.0 / own.u_factors_with_films()[usize::from(wanted == Kind::Roof)],
            Place::Outermost | Place::Innermost => 1.0 / own.u_factor_w_m2_k + ATTIC_FILMS,
        };
        if target - before < LEAST_WORTH_ADDING {
            outcome.skip(surface, &format!("it has R-{} already", figure(before / R_VALUE)));
            continue;
        }
        means.add(net_area(surface) * multiplier, [1.0 / before]);
        outcome.changed(
            surface,
            "Assembly R-value",
            "h ft2 F/Btu",
            before / R_VALUE,
            target / R_VALUE,
        );
        let other_side = partner(surface).map(|other| other.id);
        let mut built_of = built_of;
        if let Some(as_built) = other_side.and_then(|_| AsBuilt::of(surface)) {
            // An OSM can have the layers of one side of a pair the wrong way round.
            as_built.give_to(model, id)?;
            built_of = construction(model.object(id)).map_or(built_of, |it| it.id);
        }
        let new = match made.get(&(built_of, place)) {
            Some(new) => *new,
            None => with_insulation(model, built_of, place, target - before, &label)?,
        };
        made.insert((built_of, place), new);
        build_of(model, id, new)?;
        if let Some(other_side) = other_side {
            let mirror = match mirrored.get(&new) {
                Some(mirror) => *mirror,
                None => reversed(model, new)?,
            };
            mirrored.insert(new, mirror);
            build_of(model, other_side, mirror)?;
        }
    }
    if let Some([u_factor]) = means.get() {
        work.outcome.overall(
            "Assembly R-value",
            "h ft2 F/Btu",
            1.0 / u_factor / R_VALUE,
            target / R_VALUE,
        );
        work.outcome.overall("U-factor with air films", "W/m2 K", u_factor, 1.0 / target);
        work.outcome.overall("Area with new insulation", "m2", 0, means.area_m2);
    }
    Ok(())
}

/// Those of the scope, each with its zone's multiplier.
fn surfaces(
    Work { model, scope, outcome, .. }: &mut Work,
    wanted: Kind,
) -> Vec<(ObjectId, Place, f64)> {
    let all = spaces(model);
    let (voids, mut found) = (Voids::of(model, &all), Vec::new());
    let mut multipliers = HashMap::default();
    for space in &all {
        for &surface in &space.surfaces {
            multipliers.insert(surface.id, space.multiplier);
            if kind(surface) != wanted
                || boundary(surface) != "Outdoors"
                || !voids.in_scope(surface, scope, outcome)
            {
                continue;
            }
            match voids.is_in_attic(space.object) {
                true if wanted == Kind::Roof => {
                    outcome.skip(surface, "it is over an attic, whose floor takes the insulation")
                }
                true => outcome.skip(surface, "it is the wall of an unheated attic"),
                false => found.push((surface.id, Place::Covered, space.multiplier)),
            }
        }
    }
    let attics = voids.attics().filter(|_| wanted == Kind::Roof).filter_map(|zone| voids.get(zone));
    for deck in attics.flat_map(|attic| &attic.decks).map(|id| model.object(*id)) {
        let mut sides = [deck].into_iter().chain(partner(deck));
        if sides.any(|side| scope.has_surface(side)) {
            let place = if kind(deck) == Kind::Floor { Place::Innermost } else { Place::Outermost };
            found.push((deck.id, place, multipliers[&deck.id]));
        }
    }
    found
}

fn materials(model: &Document, construction: ObjectId) -> Vec<ObjectId> {
    layers(model.object(construction)).into_iter().flatten().map(|layer| layer.id).collect()
}

/// `added` is in m2 K/W.
fn with_insulation(
    model: &mut Document,
    original: ObjectId,
    place: Place,
    added: f64,
    label: &str,
) -> Result<ObjectId, Rejected> {
    let mut all = materials(model, original);
    if all.len() >= MOST_LAYERS {
        improve_best_layer(model, &mut all, added, label)?;
        return relayered(model, original, &all, &|depth| depth, label);
    }
    let is_planted = model.object(all[0]).type_name().ends_with("RoofVegetation");
    let (at, neighbour) = match place {
        Place::Covered => (usize::from(all.len() > 1 || is_planted), all[0]),
        Place::Outermost => (0, all[0]),
        Place::Innermost => (all.len(), all[all.len() - 1]),
    };
    let mut fields = json!({
        "roughness": model.object(neighbour).get("roughness").unwrap_or("MediumRough".into()),
        "thickness": without_noise(added * CONDUCTIVITY),
        "conductivity": CONDUCTIVITY,
        "density": 30,
        "specific_heat": 1400,
    });
    // Where it becomes a face, it looks as the former one did.
    for key in ["thermal_absorptance", "solar_absorptance", "visible_absorptance"] {
        fields[key] = model.object(neighbour).number(key).into();
    }
    let name = format!("Added Insulation R-{}", figure(added / R_VALUE));
    all.insert(at, make(model, "Material", &name, fields)?);
    relayered(
        model,
        original,
        &all,
        &|depth| if depth > at as f64 { depth + 1.0 } else { depth },
        label,
    )
}

/// For a construction that has as many layers as the engine allows.
fn improve_best_layer(
    model: &mut Document,
    all: &mut [ObjectId],
    added: f64,
    label: &str,
) -> Result<(), Rejected> {
    let each = all.iter_mut().filter_map(|id| Some((resistance(model.object(*id))?, id)));
    let Some((own, best)) = each.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(()) };
    *best = copy(model, *best, label)?;
    let (key, value) = match model.object(*best).number("conductivity") {
        Some(conductivity) => ("conductivity", conductivity * own / (own + added)),
        None => ("thermal_resistance", own + added),
    };
    Ok(model.set(*best, key, &without_noise(value).to_string())?)
}

fn reversed(model: &mut Document, construction: ObjectId) -> Result<ObjectId, Rejected> {
    let mut all = materials(model, construction);
    all.reverse();
    relayered(model, construction, &all, &|depth| all.len() as f64 - depth, "Reversed")
}
