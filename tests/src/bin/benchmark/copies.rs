//! Larger models, made of copies of a smaller one.

use bem_document::{Document, Format, Object, Version};
use bem_tests::engines;

/// Wider than any model that is copied, so that no two copies touch.
const SPACING_M: f64 = 300.0;
/// Types that say what to simulate and report, and not what is there.
const SETTINGS: [&str; 4] = ["Output", "RunPeriod", "SizingPeriod", "Meter"];

pub fn parse(bytes: Vec<u8>, format: Format) -> Document {
    let schema = match format {
        Format::Osm => engines().osm_schema(&|_| {}),
        _ => engines().schema(Version::new(25, 2), &|_| {}),
    };
    Document::parse(bytes, format, schema.unwrap()).unwrap()
}

/// The model and its copies, this many in all.
pub fn multiplied(original: &Document, times: usize) -> Vec<u8> {
    with_copies(original.clone(), original, times - 1)
}

/// `model` with copies of every object of `source` that there can be several of. Each copy has its
/// own names and nodes, and stands east of the last.
pub fn with_copies(mut model: Document, source: &Document, copies: usize) -> Vec<u8> {
    let is_copied = |object: &Object| {
        let type_name = object.type_name();
        let is_setting = |family| type_name.trim_start_matches("OS:").starts_with(family);
        object.object_type().is_some_and(|known| !known.is_unique)
            && !SETTINGS.into_iter().any(is_setting)
    };
    let is_osm = source.format() == Format::Osm;
    for (copy, object) in (1..=copies)
        .flat_map(|copy| source.objects().filter(is_copied).map(move |object| (copy, object)))
    {
        let value = |(at, value): (usize, String)| {
            let key = object.field_at(at).map_or("", |field| &field.key);
            let is_own = object.object_type().unwrap().name_at == Some(at)
                || if is_osm { at == 0 } else { key.contains("node") && key.ends_with("name") };
            match is_own || object.target_at(at).as_ref().is_some_and(is_copied) {
                true if value.starts_with('{') => format!("{{{copy:08x}{}", &value[9..]),
                true if !value.is_empty() => format!("{value} {copy}x"),
                _ if key == "x_origin" => {
                    (value.parse().unwrap_or(0.0) + SPACING_M * copy as f64).to_string()
                }
                _ => value,
            }
        };
        let id = model.add(&object.type_name()).unwrap();
        model.set_all(id, object.to_values().into_iter().enumerate().map(value).collect()).unwrap();
    }
    model.to_bytes().unwrap()
}
