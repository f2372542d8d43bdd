//! epJSON: `{type: {name: {field: value}}}`. The schema gives each field its position.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value as Json};

use crate::document::{Origin, Record, Value};
use crate::{BYTE_ORDER_MARK, Document, Error, Field, FieldKind, Object, ObjectType, Schema, text};

type Tree = Map<String, Json>;

/// The engine keeps an IDF's object order under this key when it converts one.
const ORDER: &str = "idf_order";

fn parse<T: DeserializeOwned>(source: &[u8]) -> Result<T, Error> {
    let source = text(source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source));
    if source.trim().is_empty() {
        return Err(Error::Empty);
    }
    serde_json::from_str(&source).map_err(|error| match error.is_eof() {
        true => Error::TruncatedJson { line: error.line() },
        false => Error::Json(error.to_string()),
    })
}

pub(crate) fn stated_version(source: &[u8]) -> Result<Option<String>, Error> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "an object with a key for each object type")]
    struct Head {
        #[serde(rename = "Version", default)]
        version: BTreeMap<String, Tree>,
    }
    let versions = parse::<Head>(source)?.version;
    Ok(versions.values().find_map(|body| body.get("version_identifier")).and_then(scalar))
}

fn scalar(value: &Json) -> Option<String> {
    match value {
        Json::String(text) => Some(text.clone()),
        Json::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Every object as its type, key and body.
fn bodies(tree: &Tree) -> Result<Vec<(&str, &str, &Tree)>, Error> {
    let mut all = Vec::new();
    for (type_name, objects) in tree {
        let misshapen = || Error::Json(format!("{type_name} must map names to objects"));
        for (key, body) in objects.as_object().ok_or_else(misshapen)? {
            all.push((type_name.as_str(), key.as_str(), body.as_object().ok_or_else(misshapen)?));
        }
    }
    Ok(all)
}

fn groups<'a>(object_type: &ObjectType, body: &'a Tree) -> &'a [Json] {
    body.get(&object_type.group_key).and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

pub(crate) fn read(source: &[u8], schema: &Schema) -> Result<Vec<Record>, Error> {
    let tree = parse(source)?;
    let mut all = bodies(&tree)?;
    all.sort_by_key(|(_, _, body)| body.get(ORDER).and_then(Json::as_u64).unwrap_or(u64::MAX));
    let record = |(type_name, key, body): (&str, &str, &Tree)| {
        let values = schema.get(type_name).map_or_else(Vec::new, |known| values(known, key, body));
        Record::new(Value::new(type_name), values, Origin::Json(key.into()))
    };
    Ok(all.into_iter().map(record).collect())
}

fn values(object_type: &ObjectType, key: &str, body: &Tree) -> Vec<Value> {
    let fixed = object_type.fields.iter().map(|field| body.get(&field.key));
    let groups = groups(object_type, body).iter();
    let repeated =
        groups.flat_map(|group| object_type.group.iter().map(|field| group.get(&field.key)));
    let mut values: Vec<Value> = fixed
        .chain(repeated)
        .map(|value| Value { span: None, own: value.and_then(scalar).map(Into::into) })
        .collect();
    if object_type.is_named() {
        values[0] = Value::new(key);
    }
    values
        .truncate(values.iter().rposition(|value| value.own.is_some()).map_or(0, |last| last + 1));
    values
}

/// Fails on anything that has no place in IDF text, which a conversion would drop unseen.
pub(crate) fn check_all_is_known(document: &Document) -> Result<(), Error> {
    let tree = parse(&document.source)?;
    for (type_name, _, body) in bodies(&tree)? {
        let known =
            document.schema().get(type_name).ok_or_else(|| Error::UnknownType(type_name.into()))?;
        let own =
            body.iter().filter(|(key, _)| **key != known.group_key && !key.starts_with("idf_"));
        let grouped = groups(known, body).iter().filter_map(Json::as_object).flatten();
        let mut all =
            own.map(|pair| (&known.fields, pair)).chain(grouped.map(|pair| (&known.group, pair)));
        let stray = all.find(|(fields, (key, value))| {
            scalar(value).is_none() || !fields.iter().any(|field| field.key == **key)
        });
        if let Some((_, (key, value))) = stray {
            return Err(Error::UnknownField {
                type_name: type_name.into(),
                field: format!("{key} = {value}"),
            });
        }
    }
    Ok(())
}

/// The source's tree with only the changed objects replaced.
pub(crate) fn write_edits(document: &Document) -> Result<Vec<u8>, Error> {
    let touched =
        |record: &Record| record.edited || record.removed || matches!(record.origin, Origin::Added);
    if !document.records.iter().any(touched) {
        return Ok(document.source.clone());
    }
    let mut tree: Tree = parse(&document.source)?;
    let mut old_order = BTreeMap::new();
    for record in document.records.iter().filter(|record| touched(record)) {
        let Origin::Json(key) = &record.origin else { continue };
        let type_name = text(record.type_name.bytes(&[]));
        let old = of_type(&mut tree, &type_name).shift_remove(key);
        old_order.insert((type_name, key), old.and_then(|body| body.get(ORDER)?.as_u64()));
    }
    for object in document.objects().filter(|object| touched(object.record())) {
        let order = match &object.record().origin {
            Origin::Json(key) => old_order[&(object.type_name(), key)],
            _ => None,
        };
        insert(&mut tree, object, order)?;
    }
    tree.retain(|_, objects| objects.as_object().is_some_and(|objects| !objects.is_empty()));
    print(&tree)
}

pub(crate) fn write_all(document: &Document) -> Result<Vec<u8>, Error> {
    let mut tree = Tree::new();
    // Without the order the engine sorts objects by name, which can change its results.
    for (order, object) in (1..).zip(document.objects()) {
        insert(&mut tree, object, Some(order))?;
    }
    print(&tree)
}

fn print(tree: &Tree) -> Result<Vec<u8>, Error> {
    serde_json::to_vec_pretty(tree).map_err(|error| Error::Json(error.to_string()))
}

fn of_type<'a>(tree: &'a mut Tree, type_name: &str) -> &'a mut Tree {
    let objects = tree.entry(type_name).or_insert_with(|| Tree::new().into());
    objects.as_object_mut().expect("reading checked that each type maps to an object")
}

fn insert(tree: &mut Tree, object: Object, order: Option<u64>) -> Result<(), Error> {
    let known =
        object.object_type().ok_or_else(|| Error::UnknownType(object.type_name().into()))?;
    let mut body = body(object, known)?;
    body.extend(order.map(|order| (ORDER.into(), order.into())));
    let siblings = of_type(tree, &known.name);
    let key = match object.get("name") {
        Some(name) if siblings.contains_key(&*name) => {
            return Err(Error::DuplicateName { type_name: known.name.clone(), name: name.into() });
        }
        Some(name) => name.into(),
        None => (siblings.len() + 1..)
            .map(|number| format!("{} {number}", known.name))
            .find(|key| !siblings.contains_key(key))
            .expect("an endless range has a free number"),
    };
    siblings.insert(key, body.into());
    Ok(())
}

fn body(object: Object, known: &ObjectType) -> Result<Tree, Error> {
    let mut body = Tree::new();
    let mut groups: Vec<Tree> = Vec::new();
    let values = object.values().enumerate().skip(usize::from(known.is_named()));
    for (position, value) in values.filter(|(_, value)| !value.is_empty()) {
        let field = known.field_at(position).ok_or_else(|| Error::UnknownField {
            type_name: known.name.clone(),
            field: format!("{value:?} comes after the last field"),
        })?;
        let holder = match position.checked_sub(known.fields.len()) {
            None => &mut body,
            Some(offset) => {
                let group = offset / known.group.len();
                groups.resize_with(group + 1, Tree::new);
                &mut groups[group]
            }
        };
        holder.insert(field.key.clone(), typed(field, &value));
    }
    if !groups.is_empty() {
        body.insert(known.group_key.clone(), groups.into());
    }
    Ok(body)
}

/// IDF ignores letter case and has no types; epJSON is strict about both.
fn typed(field: &Field, value: &str) -> Json {
    let number = || match value.parse::<i64>() {
        Ok(whole) => Some(Number::from(whole)),
        Err(_) => Number::from_f64(value.replace(['d', 'D'], "e").parse().ok()?),
    };
    if field.kind == FieldKind::Number
        && let Some(number) = number()
    {
        return number.into();
    }
    let automatic = |word: &str| {
        ["autosize", "autocalculate"].iter().any(|auto| word.eq_ignore_ascii_case(auto))
    };
    let same = |choice: &&String| {
        choice.eq_ignore_ascii_case(value) || automatic(choice) && automatic(value)
    };
    field.choices.iter().find(same).map_or(value, String::as_str).into()
}
