//! What a diagnosis says, and the tool calls that it offers.

use bem_document::{Format, Object, clipped};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::Models;
use crate::models::name_of;

const MAX_OBJECTS: usize = 6;
const MAX_CALLS: usize = 12;

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub kind: &'static str,
    pub cause: String,
    /// The first message that shows it, in the program's own words.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    pub objects: Vec<Named>,
    pub fix: Fix,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Named {
    pub object_type: String,
    pub name: String,
    /// It is not in the user's model: translation or a template made it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub generated: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Fix {
    pub advice: String,
    pub calls: Vec<ToolCall>,
    /// Whether the calls mend it. If not, they are a start, or show what a person must decide.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolCall {
    pub tool: &'static str,
    pub arguments: Value,
}

/// What looking at one case has found.
#[derive(Default)]
pub(crate) struct Mend<'a> {
    /// A sentence on this case, with what the calls assume.
    pub detail: String,
    pub objects: Vec<Object<'a>>,
    pub calls: Vec<ToolCall>,
    pub is_complete: bool,
}

impl<'a> Mend<'a> {
    pub fn whole(detail: impl Into<String>, calls: Vec<ToolCall>) -> Self {
        Self { is_complete: !calls.is_empty(), ..Self::start(detail, calls) }
    }

    pub fn start(detail: impl Into<String>, calls: Vec<ToolCall>) -> Self {
        Self { detail: detail.into(), calls, ..Self::default() }
    }

    pub fn about(mut self, objects: impl IntoIterator<Item = Object<'a>>) -> Self {
        self.objects.extend(objects);
        self
    }
}

impl Problem {
    /// `mends` are its cases. Where they offer no call, it offers a look at its first object.
    pub(crate) fn new(
        models: Models,
        [kind, cause, advice]: [&'static str; 3],
        mends: Vec<Mend>,
    ) -> Self {
        let (mut objects, mut calls, mut details) = (Vec::new(), Vec::new(), Vec::new());
        let mut complete = !mends.is_empty();
        let first_own =
            mends.iter().flat_map(|it| &it.objects).find(|it| models.is_own(**it)).copied();
        for mend in mends {
            let named = mend.objects.iter().map(|object| Named {
                object_type: clipped(&object.type_name(), 100),
                name: clipped(&name_of(*object), 120),
                generated: !models.is_own(*object),
            });
            add_new(&mut objects, named, MAX_OBJECTS);
            add_new(&mut details, Some(clipped(&mend.detail, 400)).filter(|it| !it.is_empty()), 2);
            complete &= add_new(&mut calls, mend.calls, MAX_CALLS) && mend.is_complete;
        }
        if calls.is_empty() {
            calls
                .push(first_own.map_or(ToolCall::new("validate_model", json!({})), ToolCall::show));
        }
        details.insert(0, cause.into());
        let fix = Fix { advice: advice.into(), calls, complete };
        Self {
            kind,
            cause: details.join(" ").trim().into(),
            message: String::new(),
            count: None,
            objects,
            fix,
        }
    }
}

/// Returns whether all found room.
fn add_new<T: PartialEq>(
    list: &mut Vec<T>,
    more: impl IntoIterator<Item = T>,
    most: usize,
) -> bool {
    for item in more {
        match list.contains(&item) {
            true => {}
            false if list.len() == most => return false,
            false => list.push(item),
        }
    }
    true
}

impl ToolCall {
    pub fn new(tool: &'static str, arguments: Value) -> Self {
        Self { tool, arguments }
    }

    pub(crate) fn show(object: Object) -> Self {
        let object_type = object.type_name();
        match object.name() {
            Some(name) => Self::new(
                "get_object_fields",
                json!({ "object_type": object_type, "object_name": name }),
            ),
            None => Self::list(object),
        }
    }

    pub(crate) fn list(object: Object) -> Self {
        let name = object.name().unwrap_or_default();
        let arguments = json!({ "object_type": object.type_name(), "name_contains": name, "include_all_fields": true });
        Self::new("list_objects", arguments)
    }

    pub(crate) fn update(object: Object, fields: Value) -> Self {
        let (object_type, model) = (object.type_name(), object.document);
        // An IDF's handles are places in the file, which differ between a model and its run's copy.
        let name = match object.name() {
            Some(name) => name,
            None if model.format() == Format::Osm => object.handle(),
            None if model.count(&object_type) == 1 => "".into(),
            None => {
                let key = object.field_at(0).map_or("", |field| &field.key);
                let arguments = json!({ "object_type": object_type, "where": { key: object.value(0) }, "set": fields });
                return Self::new("update_objects", arguments);
            }
        };
        Self::new(
            "update_object",
            json!({ "object_type": object_type, "name": name, "fields": fields }),
        )
    }

    /// Sets the values at these positions.
    pub(crate) fn set(
        object: Object,
        values: impl IntoIterator<Item = (usize, Value)>,
    ) -> Option<Self> {
        let known = object.object_type()?;
        let fields: Map<_, _> =
            values.into_iter().map(|(at, value)| (known.key_at(at), value)).collect();
        (!fields.is_empty()).then(|| Self::update(object, fields.into()))
    }

    pub(crate) fn add(object_type: &str, name: &str, fields: Value) -> Self {
        Self::new(
            "add_object",
            json!({ "object_type": object_type, "name": name, "fields": fields }),
        )
    }

    pub(crate) fn remove(object: Object) -> Self {
        Self::new(
            "remove_object",
            json!({ "object_type": object.type_name(), "name": name_of(object), "force": true }),
        )
    }

    /// Hands the capacities and flows that an object states back to the engine.
    pub(crate) fn autosize(object: Object) -> Option<Self> {
        let is_stated = |at: &usize| {
            let field = object.field_at(*at).filter(|it| !it.key.contains("minimum"));
            field.is_some_and(|it| it.choice("Autosize").is_some())
                && bem_document::number(&object.value(*at)).is_some()
        };
        Self::set(
            object,
            (0..object.value_count()).filter(is_stated).map(|at| (at, json!("Autosize"))),
        )
    }

    pub(crate) fn relocate(weather_file: &str) -> Self {
        Self::new("change_building_location", json!({ "weather_file": weather_file }))
    }
}
