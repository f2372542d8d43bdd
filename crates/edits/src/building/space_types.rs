//! Says what the spaces of imported geometry are used for.

use bem_arguments::{Effect, Group, given};
use bem_document::{Document, Format, ObjectId, reject, rounded};
use bem_typical::BuildingType;
use bem_typical::usage::{self, Usage};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::replies::fitting;
use crate::{Changed, Edit, Result, Tables};

/// Give spaces a standards space type, such as a MediumOffice's Office, for create_typical_building to
/// fill. A wrong name lists the valid ones.
///
/// Topics: label imported rooms by use or program: classroom, corridor, kitchen, apartment, tag,
/// mark, treat these spaces as offices.
#[derive(Deserialize, JsonSchema)]
pub struct AssignSpaceType {
    /// As in create_new_building.
    building_type: String,
    /// Else the type's main one. Plenum makes voids.
    space_type: Option<String>,
    /// Else all but plenums and attics.
    #[serde(default)]
    space_names: Vec<String>,
}

crate::register_edit!(AssignSpaceType);

impl Edit for AssignSpaceType {
    const NAME: &str = "assign_space_type";
    const GROUP: Group = Group::Spaces;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let building_type = BuildingType::parse(&self.building_type)?;
        if usage::is_void(self.space_type.as_deref().unwrap_or_default()) {
            return make_voids(model, &self.space_names);
        }
        let usage = given(self.space_type)
            .map_or(Ok(Usage::main(building_type)), |name| Usage::parse(building_type, &name))?;
        let spaces = chosen_spaces(model, &self.space_names)?;
        let space_type = usage.assign(model, &spaces)?;
        let name = model.object(space_type).name().unwrap_or_default();
        let rooms = bem_building::spaces(model).into_iter().filter(usage::is_room);
        let untyped: Vec<_> = rooms
            .filter(|it| Usage::of_space(it.object).is_none())
            .filter_map(|it| it.object.name())
            .collect();
        let reply = json!({
            "space_type": name,
            "standards_building_type": building_type.name(),
            "standards_space_type": usage.share.space_type,
            "spaces_assigned": spaces.len(),
            "total_untyped_spaces": untyped.len(),
            "untyped_spaces": fitting(&untyped, 3000),
            "space_types": bem_typical::programme::mix(building_type).iter().map(|it| it.space_type).collect::<Vec<_>>(),
            "next": "create_typical_building gives the space types their loads. What the spaces had from their former type no longer reaches them.",
        });
        Ok((format!("Made {} spaces {name}", spaces.len()), reply))
    }
}

/// CAD exports often call the space above a ceiling a room.
fn make_voids(model: &mut Document, names: &[String]) -> Changed {
    if names.is_empty() {
        reject!("Give the space_names of the plenums or attics. list_spaces shows them.");
    }
    let spaces = chosen_spaces(model, names)?;
    usage::make_void(model, &spaces)?;
    let reply = json!({
        "standards_space_type": "Plenum",
        "spaces_assigned": spaces.len(),
        "floor_area_m2": rounded(bem_building::floor_area(model), 2),
        "next": "They are no longer floor area, and create_typical_building gives them no loads. To make one a room again, set its part_of_total_floor_area to Yes.",
    });
    Ok((format!("Made {} spaces plenums", spaces.len()), reply))
}

fn chosen_spaces(model: &Document, names: &[String]) -> Result<Vec<ObjectId>> {
    if model.format() != Format::Osm {
        reject!(
            "Only an OpenStudio model has standards space types, and this is {}. Load an OSM.",
            model.format()
        );
    }
    let mut ids = Vec::new();
    for name in names {
        ids.push(model.find(Some("OS:Space"), name)?.id);
    }
    if names.is_empty() {
        let rooms = bem_building::spaces(model).into_iter().filter(usage::is_room);
        ids.extend(rooms.map(|it| it.object.id));
    }
    if ids.is_empty() {
        reject!(
            "The model has no spaces. Call create_bar_building, import_gbxml or import_floorspacejs first."
        );
    }
    ids.sort();
    ids.dedup();
    Ok(ids)
}
