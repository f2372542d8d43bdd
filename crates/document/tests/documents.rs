use std::sync::Arc;

use bem_document::{Document, Error, Format, Schema, Version};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn schema() -> Arc<Schema> {
    let json = json!({"properties": {
        "Version": {
            "patternProperties": {".*": {"properties": {"version_identifier": {"type": "string"}}}},
            "legacy_idd": {"fields": ["version_identifier"]}},
        "Wall": {
            "patternProperties": {".*": {"properties": {
                "side": {"type": "string", "enum": ["", "North", "South"]},
                "area": {"anyOf": [{"type": "number"}, {"type": "string", "enum": ["Autocalculate"]}]},
                "points": {"type": "array", "items": {"properties": {
                    "x": {"type": "number"}, "y": {"type": "number"}}}}}}},
            "legacy_idd": {"fields": ["name", "side", "area"], "extensibles": ["x", "y"],
                "extension": "points", "field_info": {"side": {"field_name": "Side"}}}}}});
    let packed = Schema::from_json(json.to_string().as_bytes()).unwrap().packed().to_vec();
    Arc::new(Schema::from_packed(packed).unwrap())
}

fn parse(source: impl AsRef<[u8]>, format: Format) -> Result<Document, Error> {
    Document::parse(source.as_ref().to_vec(), format, schema())
}

fn contents(document: &Document) -> Vec<Vec<String>> {
    let row = |object: bem_document::Object| {
        let mut row: Vec<String> =
            [object.type_name()].into_iter().chain(object.values()).map(Into::into).collect();
        while row.last().is_some_and(String::is_empty) {
            row.pop();
        }
        row
    };
    document.objects().map(row).collect()
}

#[test]
fn edits_leave_the_rest_of_a_file_alone() {
    let source = b"\xEF\xBB\xBF! 20\xB0C\r\nWALL,\r\n  B\xFCro, !- Name\r\n  north; !- Side\r\nOdd,1; ! gone\r\nOdd,2;";
    let mut document = parse(source, Format::Idf).unwrap();
    assert_eq!(document.to_bytes().unwrap(), source);
    let wall = document.first("wall").unwrap();
    assert_eq!(wall.get("name").unwrap(), "Büro");

    let (wall, odd) = (wall.id, document.first("odd").unwrap().id);
    document.set(wall, "side", "South").unwrap();
    document.set_at(wall, 3, "1").unwrap();
    document.remove(odd);
    let edited = b"\xEF\xBB\xBF! 20\xB0C\r\nWALL,\r\n  B\xFCro, !- Name\r\n  South, !- Side\r\n  ,                        !- area\r\n  1;                       !- x 1\r\nOdd,2;";
    assert_eq!(document.to_bytes().unwrap(), edited);
}

#[test]
fn a_value_cannot_become_syntax() {
    let value = "a, b; Wall, c! d\ne";
    let mut idf = parse("Wall, w;", Format::Idf).unwrap();
    let id = idf.first("Wall").unwrap().id;
    assert!(matches!(idf.set(id, "name", value), Err(Error::Unwritable(_))));

    let mut osm = parse("Wall, w;", Format::Osm).unwrap();
    osm.set(id, "name", value).unwrap();
    assert_eq!(contents(&parse(osm.to_bytes().unwrap(), Format::Osm).unwrap()), [["Wall", value]]);

    let json = parse(json!({"Wall": {value: {}}}).to_string(), Format::EpJson).unwrap();
    assert!(matches!(json.convert(Format::Idf), Err(Error::Unwritable(_))));
}

#[test]
fn broken_files_are_refused_with_the_cause() {
    for (source, format, expected) in [
        ("Version,1.0;\nWall,\n a, !- Na", Format::Idf, "the Wall that begins on line 2"),
        (
            "Wall,\n a !- Name\n North;",
            Format::Idf,
            "line 2: a comma or semicolon must follow \"a\"",
        ),
        (
            "My model\nWall, a;",
            Format::Idf,
            "line 1: a comma or semicolon must follow \"My model\"",
        ),
        ("Version,1.0;\n##include a.imf\n", Format::Idf, "macro file (## on line 2)"),
        ("Wall,\n##if x\n a;", Format::Idf, "macro file (## on line 2)"),
        ("PK\x03\x04\0\0", Format::Osm, "binary"),
        ("! only a comment", Format::Idf, "no objects"),
        ("{\"Wall\": {\n\"a\": {", Format::EpJson, "breaks off on line 2"),
        ("{\"Wall\": [1]}", Format::EpJson, "Wall must map names to objects"),
        (&"[".repeat(100_000), Format::EpJson, "not valid epJSON"),
    ] {
        let error = parse(source, format).err().expect(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn idf_becomes_typed_epjson() {
    let idf =
        parse("wall, 7, NORTH, autosize, 1.5D1, .5, , 2;\nVersion, 25.2;", Format::Idf).unwrap();
    let json: serde_json::Value =
        serde_json::from_slice(&idf.convert(Format::EpJson).unwrap()).unwrap();
    let expected = json!({
        "Wall": {"7": {"side": "North", "area": "Autocalculate",
            "points": [{"x": 15.0, "y": 0.5}, {"y": 2}], "idf_order": 1}},
        "Version": {"Version 1": {"version_identifier": "25.2", "idf_order": 2}}});
    assert_eq!(json, expected);
}

#[test]
fn conversion_drops_nothing_unseen() {
    let twins = parse("Wall, a; Wall, a;", Format::Idf).unwrap();
    assert!(matches!(twins.convert(Format::EpJson), Err(Error::DuplicateName { .. })));
    let too_long = parse("Version, 1.0, more;", Format::Idf).unwrap();
    assert!(matches!(too_long.convert(Format::EpJson), Err(Error::UnknownField { .. })));
    let misspelt = parse(r#"{"Wall": {"a": {"aera": 3}}}"#, Format::EpJson).unwrap();
    assert!(misspelt.convert(Format::Idf).unwrap_err().to_string().contains("aera"));
}

#[test]
fn epjson_edits_keep_unknown_objects_and_order() {
    let source =
        json!({"Odd": {"o": {"k": [true]}}, "Wall": {"a": {"area": 1, "idf_order": 4}, "b": {}}});
    let mut document = parse(source.to_string(), Format::EpJson).unwrap();
    let ids: Vec<_> = document.of_type("Wall").map(|wall| wall.id).collect();
    document.set(ids[0], "area", "2.5").unwrap();
    document.remove(ids[1]);
    let written: serde_json::Value = serde_json::from_slice(&document.to_bytes().unwrap()).unwrap();
    assert_eq!(
        written,
        json!({"Odd": {"o": {"k": [true]}}, "Wall": {"a": {"area": 2.5, "idf_order": 4}}})
    );
}

#[test]
fn each_format_states_its_version() {
    for (source, format) in [
        ("Wall, a;\n VERSION, 9.6.0;", Format::Idf),
        ("OS:Version, {h}, 9.6.0;", Format::Osm),
        (r#"{"Version": {"v": {"version_identifier": 9.6}}}"#, Format::EpJson),
    ] {
        let stated = Version::stated_in(source.as_bytes(), format).unwrap().unwrap();
        assert_eq!(Version::parse(&stated), Some(Version::new(9, 6)));
    }
    assert_eq!(Version::stated_in(b"Wall, a;", Format::Idf).unwrap(), None);
}

#[test]
fn an_idd_gives_fields_and_groups() {
    let idd = "!IDD_Version 1\n\\group G\nOS:Path,\n \\extensible:2 \n \\memo a, b; c\n A1, \\field Handle\n \
        A2, \\field Sun Exposure\n \\key SunExposed\n N1, \\field X-coordinate\n \\begin-extensible\n \
        N2, \\field Y\n N3, N4; \\note and so on\nOS:Bare;\n";
    let schema = Schema::from_idd(idd).unwrap();
    let path = schema.get("os:path").unwrap();
    let keys: Vec<_> =
        (0..6).map(|position| path.field_at(position).unwrap().key.as_str()).collect();
    assert_eq!(keys, ["handle", "sun_exposure", "x_coordinate", "y", "x_coordinate", "y"]);
    assert_eq!(path.fields[1].choices, ["SunExposed"]);
    assert!(schema.get("OS:Bare").unwrap().field_at(0).is_none());
    assert!(Schema::from_packed(schema.packed()[..schema.packed().len() - 1].to_vec()).is_err());
}

fn walls() -> impl Strategy<Value = Vec<Vec<String>>> {
    let points = prop::collection::vec((-999..999_i32).prop_map(|n| format!("{n}.25")), 0..7);
    prop::collection::vec(("[a-zé ]{0,5}", "North|South", points), 1..6).prop_map(|walls| {
        let row = |(number, (name, side, points)): (usize, (String, String, Vec<String>))| {
            [vec!["Wall".into(), format!("w{name}{number}"), side, "3".into()], points].concat()
        };
        walls.into_iter().enumerate().map(row).collect()
    })
}

fn laid_out(rows: &[Vec<String>], gap: &str) -> String {
    rows.iter().map(|row| format!("{};{gap}", row.join(&format!("{gap},{gap}")))).collect()
}

type Edit = (u8, prop::sample::Index, usize, String);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((0..6_u8, any::<prop::sample::Index>(), 2..12_usize, "[1-9]?"), 0..10)
}

/// Returns how many objects there then are.
fn apply(document: &mut Document, edits: &[Edit]) -> usize {
    for (kind, index, position, value) in edits {
        let ids: Vec<_> = document.objects().map(|object| object.id).collect();
        let id = *index.get(&ids);
        match kind {
            0 if ids.len() > 1 => document.remove(id),
            1 => {
                _ = document.transact(|document| document.create("wall", &format!("new{position}")))
            }
            2 => _ = document.rename(id, &format!("renamed{value}")),
            3 => document
                .set_all(id, document.object(id).values().take(*position).map(Into::into).collect())
                .unwrap(),
            _ => document.set_at(id, *position, value).unwrap(),
        }
    }
    document.objects().count()
}

const GAP: &str = "( |\t|\r\n|\n|![a-z,; ]{0,8}\n){0,3}";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_refused_or_kept_whole(source in "[a-c,;!#\n\r {}\":é]{0,40}") {
        for format in [Format::Idf, Format::EpJson] {
            if let Ok(document) = parse(&source, format) {
                prop_assert_eq!(document.to_bytes().unwrap(), source.as_bytes());
            }
        }
    }

    #[test]
    fn layout_and_conversion_change_no_value(rows in walls(), gap in GAP) {
        let idf = parse(laid_out(&rows, &gap), Format::Idf).unwrap();
        prop_assert_eq!(&contents(&idf), &rows);
        let json = parse(idf.convert(Format::EpJson).unwrap(), Format::EpJson).unwrap();
        let back = parse(json.convert(Format::Idf).unwrap(), Format::Idf).unwrap();
        prop_assert_eq!(&contents(&back), &rows);
    }

    #[test]
    fn a_failed_transaction_and_an_undone_one_leave_every_byte(
        rows in walls(),
        gap in GAP,
        format in prop::sample::select(vec![Format::Idf, Format::EpJson]),
        edits in prop::collection::vec(edits(), 1..5),
    ) {
        let source = parse(laid_out(&rows, &gap), Format::Idf).unwrap().convert(format).unwrap();
        let mut document = parse(&source, format).unwrap();
        let mut history = Vec::new();
        for edits in &edits {
            let before = document.to_bytes().unwrap();
            _ = document.transact(|document| Err::<(), _>(apply(document, edits)));
            prop_assert_eq!(&document.to_bytes().unwrap(), &before);
            let changes = document.transact(|document| {
                apply(document, edits);
                Ok::<_, ()>(document.changes())
            }).unwrap();
            history.push((before, changes));
        }

        let mut replayed = parse(&source, format).unwrap();
        for change in history.iter().flat_map(|(_, changes)| changes) {
            replayed.restore(change.id, change.after.clone());
        }
        prop_assert_eq!(replayed.to_bytes().unwrap(), document.to_bytes().unwrap());
        for (before, changes) in history.into_iter().rev() {
            changes.into_iter().for_each(|change| document.restore(change.id, change.before));
            prop_assert_eq!(document.to_bytes().unwrap(), before);
        }
        for row in &rows {
            prop_assert_eq!(document.named(&row[1]).count(), 1);
        }
    }

    #[test]
    fn what_is_written_reads_back_as_edited(
        rows in walls(),
        gap in GAP,
        format in prop::sample::select(vec![Format::Idf, Format::EpJson]),
        edits in edits(),
    ) {
        let source = parse(laid_out(&rows, &gap), Format::Idf).unwrap().convert(format).unwrap();
        let mut document = parse(source, format).unwrap();
        apply(&mut document, &edits);
        let written = parse(document.to_bytes().unwrap(), format).unwrap();
        let [mut read, mut edited] = [&written, &document].map(contents);
        if format == Format::EpJson {
            read.sort();
            edited.sort();
        }
        prop_assert_eq!(read, edited);
    }
}
