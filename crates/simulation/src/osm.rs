//! What staging knows about OSM without the SDK.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use bem_document::{Document, Object, Schema};

/// Names the fields that staging reads, in an OSM of any version.
pub fn osm_outline() -> Arc<Schema> {
    static OUTLINE: LazyLock<Arc<Schema>> = LazyLock::new(|| {
        Arc::new(Schema::from_idd(include_str!("osm_outline.idd")).expect("the outline has types"))
    });
    OUTLINE.clone()
}

/// Types whose values can look like handles without pointing at anything.
const HOLD_FREE_TEXT: [&str; 4] =
    ["OS:ComponentData", "OS:AdditionalProperties", "OS:Output:", "OS:EnergyManagementSystem:"];

/// Objects that point at one that is not in the file. The SDK drops such a link in silence.
pub fn dangling_references(osm: &Document) -> Vec<Object<'_>> {
    let handles: HashSet<_> = osm.objects().map(|object| object.value(0)).collect();
    let dangles = |object: &Object| {
        // The second value is the name, which for connections and lists is a UUID too.
        let mut values = object.values().skip(2);
        values.any(|value| value.len() == 38 && value.starts_with('{') && !handles.contains(&value))
            && !HOLD_FREE_TEXT.iter().any(|prefix| object.type_name().starts_with(prefix))
    };
    osm.objects().filter(dangles).collect()
}
