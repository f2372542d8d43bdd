//! Deleting objects.

use bem_arguments::{Effect, Group, given};
use bem_building::Deleted;
use bem_document::{Document, ObjectId, class_name};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::replies::{LIST_BYTES, fitting, merged, with};
use crate::{Changed, Edit, Result, Tables};

/// Deletes, and says what else went or changed.
fn delete(document: &mut Document, ids: &[ObjectId], force: bool) -> Result<Value> {
    let Deleted { removed, changed, warnings } = bem_hvac::editing::delete(document, ids, force)?;
    let also = removed.get(ids.len()..).unwrap_or_default();
    let reply = json!({
        "also_removed_count": also.len(),
        "also_removed": fitting(also, LIST_BYTES / 3),
        "changed_count": changed.len(),
    });
    Ok(with("warnings", warnings, with("changed", changed, reply)))
}

/// Delete one object with its children, such as a zone's surfaces and loads. It is refused while
/// other objects refer to it, unless forced.
///
/// In short: Delete one object with its children.
///
/// Topics: get rid of, drop, take out.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveObject {
    /// As Zone.
    object_type: String,
    /// Its name or handle. Empty for the only one of its type.
    ///
    /// In short: Or a handle.
    name: String,
    /// Also mend or delete what refers to it, so that nothing is left dangling.
    ///
    /// In short: Though others refer to it.
    #[serde(default)]
    force: bool,
}

crate::register_edit!(RemoveObject);

impl Edit for RemoveObject {
    const NAME: &str = "remove_object";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let object = document.find(Some(&self.object_type), &self.name)?;
        let reply = json!({ "status": "removed", "object_type": object.type_name(), "name": object.name().unwrap_or_default() });
        let (id, summary) = (object.id, format!("Removed {object}"));
        Ok((summary, merged(reply, delete(document, &[id], self.force)?)))
    }
}

/// Delete all objects of one type, with their children.
///
/// It is refused while others refer to them, unless forced.
///
/// Topics: get rid of every, wipe, clear out, drop.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveObjects {
    /// Such as Output:Variable.
    object_type: String,
    /// Also mend or delete what refers to them, so that nothing is left dangling.
    ///
    /// In short: Though others refer to them.
    #[serde(default)]
    force: bool,
}

crate::register_edit!(RemoveObjects);

impl Edit for RemoveObjects {
    const NAME: &str = "remove_objects";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let type_name = document.find_type(&self.object_type)?;
        let ids: Vec<_> = document.of_type(&type_name).map(|object| object.id).collect();
        let reply = json!({ "status": "removed", "object_type": type_name, "removed": ids.len() });
        Ok((
            format!("Removed {} {type_name} objects", ids.len()),
            merged(reply, delete(document, &ids, self.force)?),
        ))
    }
}

/// Delete an object by name, with its children.
///
/// What refers to it is mended, or goes too, and the reply says which. undo_change brings it all
/// back.
///
/// Topics: get rid of, drop, take out, space, zone, schedule, window, surface.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteObject {
    object_name: String,
    /// If the name is ambiguous.
    object_type: Option<String>,
}

crate::register_edit!(DeleteObject);

impl Edit for DeleteObject {
    const NAME: &str = "delete_object";
    const GROUP: Group = Group::Objects;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let object = document.find(given(self.object_type).as_deref(), &self.object_name)?;
        let reply = json!({ "deleted": object.name().unwrap_or_else(|| object.handle()), "type": class_name(&object.type_name()) });
        let (id, summary) = (object.id, format!("Deleted {object}"));
        Ok((summary, merged(reply, delete(document, &[id], true)?)))
    }
}
