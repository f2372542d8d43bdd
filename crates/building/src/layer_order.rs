//! Which way round a surface has its construction. The SDK's translator turns the layers over for
//! one side of a pair, and no longer does once the pair is parted.

use bem_document::{Document, Format, Object, ObjectId, Rejected};

use crate::contents::layers;
use crate::defaults::nearest_construction;
use crate::surfaces::{construction, partner};

/// Where a radiant slab has its tubes and its sensor, counted in layers from outside.
const DEPTHS: [&str; 2] =
    ["source_present_after_layer_number", "temperature_calculation_requested_after_layer_number"];

/// A surface's construction as the engine gets it.
#[derive(Clone, Copy)]
pub struct AsBuilt {
    construction: ObjectId,
    is_reversed: bool,
}

impl AsBuilt {
    pub fn of(surface: Object) -> Option<Self> {
        let built_of = construction(surface)?.id;
        let other = partner(surface).filter(|_| surface.document.format() == Format::Osm);
        let is_reversed = other.is_some_and(|other| {
            let gives_it = |side| nearest_construction(side).is_some_and(|it| it.1.id == built_of);
            match (gives_it(surface), gives_it(other)) {
                // The first by name has it as it stands. A copy goes by its original's name.
                (true, true) => partner(other).unwrap_or(surface).name() > other.name(),
                (is_its_own, _) => !is_its_own,
            }
        });
        Some(Self { construction: built_of, is_reversed })
    }

    /// The materials, from the far side to the surface's own face. `None` if one is missing.
    pub fn layers(self, model: &Document) -> Option<Vec<ObjectId>> {
        let all = layers(model.object(self.construction)).into_iter();
        let mut ids: Vec<_> = all.map(|layer| Some(layer?.id)).collect::<Option<_>>()?;
        if self.is_reversed {
            ids.reverse();
        }
        Some(ids)
    }

    /// Makes it the surface's own.
    pub fn give_to(self, model: &mut Document, surface: ObjectId) -> Result<(), Rejected> {
        let id = match self.is_reversed {
            true => reversed(model, self.construction)?,
            false => self.construction,
        };
        let it = model.object(id);
        let pointer = if it.is("Construction") { it.value(0) } else { it.handle() }.into_owned();
        Ok(model.set(surface, "construction_name", &pointer)?)
    }
}

/// An OSM's construction with the same layers the other way round. It is made if there is none.
fn reversed(model: &mut Document, id: ObjectId) -> Result<ObjectId, Rejected> {
    let original = model.object(id);
    let materials = |it| layers(it).into_iter().flatten().map(|layer: Object| layer.id);
    let wanted: Vec<_> = materials(original).rev().collect();
    if materials(original).eq(wanted.iter().copied()) {
        return Ok(id);
    }
    let depths = DEPTHS.map(|field| Some(wanted.len() as f64 - original.number(field)?));
    let fits = |other: &Object| {
        let has_the_same = |field| other.number(field) == original.number(field);
        layers(*other).into_iter().flatten().map(|layer| layer.id).eq(wanted.iter().copied())
            && DEPTHS.map(|field| other.number(field)) == depths
            && ["tube_spacing", "dimensions_for_the_ctf_calculation"].into_iter().all(has_the_same)
    };
    if let Some(other) = model.of_type(&original.type_name()).find(fits) {
        return Ok(other.id);
    }
    let name = original.name().unwrap_or_default().chars().take(85).collect::<String>();
    let first = original.group_starts().next().unwrap_or(original.value_count());
    let copy = model.copy(id, "")?;
    let mut values = model.object(copy).to_values();
    values.truncate(first);
    values.extend(wanted.iter().map(|layer| crate::handle(model, *layer)));
    model.set_all(copy, values)?;
    model.set(copy, "name", &model.free_name(copy, &format!("{name} Reversed")))?;
    for (field, depth) in DEPTHS.into_iter().zip(depths) {
        depth.map(|depth| model.set(copy, field, &depth.to_string())).transpose()?;
    }
    Ok(copy)
}
