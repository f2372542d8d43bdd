//! What object types there are, and what their fields hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use bem_document::{Field, FieldKind, Format, Limit, ObjectType, Schema, Version, did_you_mean};
use bem_engines::SDK_VERSION;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::replies::release;
use super::{LIST_BYTES, installed_version, version_argument};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::manuals::{Query, page_of};
use crate::tools::{Effect, Group, Tool, given, merged, number, page_size};
use crate::words::{clipped, fitting, holds};
use crate::workspace::{Access, schema};

const MAX_TYPES_LISTED: usize = 100;
/// Of a type with more, the numbered ones are described only up to number 2.
const MANY_FIELDS: usize = 60;
const MAX_MATCHES: usize = 30;

/// The schema that a call means, and its version.
pub(super) struct Dictionary {
    pub schema: Arc<Schema>,
    pub version: Version,
}

impl Dictionary {
    /// That of the version, or else of the model, or else of the installed engine. A type whose
    /// name begins with `OS:` is the SDK's, whatever is loaded.
    pub async fn meant(call: &Call, version: Option<String>, type_name: &str) -> Result<Self> {
        let is_the_sdks = type_name
            .get(..3)
            .is_some_and(|start| ["os:", "os_"].contains(&&*start.to_ascii_lowercase()));
        let has_model = call.model.is_some() || call.workspace.current(&call.user.models).is_some();
        let version = match version_argument("version", version)? {
            _ if is_the_sdks => SDK_VERSION,
            Some(version) => version,
            None if has_model => {
                let own = call.with_model(call.model_handle(Access::Read)?, |model, _| {
                    Ok(Self { schema: model.document().schema().clone(), version: model.version() })
                });
                let own = own.await?;
                // Beside an OSM, a caller may well ask about a type of the engine's.
                let is_the_engines = own.version == SDK_VERSION
                    && !type_name.is_empty()
                    && own.schema.find(type_name).is_err();
                let installed =
                    if is_the_engines { installed_version(call).await } else { return Ok(own) };
                let other = Self::of(call, installed).await?;
                return Ok(if other.schema.get(type_name).is_some() { other } else { own });
            }
            None => installed_version(call).await,
        };
        Self::of(call, version).await
    }

    pub async fn of(call: &Call, version: Version) -> Result<Self> {
        let format = if version == SDK_VERSION { Format::Osm } else { Format::Idf };
        call.blocking(move |call| Ok(Self { schema: schema(call, format, version)?, version }))
            .await
    }

    pub fn describe(&self, call: &Call, type_name: &str) -> Result<Value> {
        let known = self.schema.find(type_name)?;
        let own: Vec<_> = known
            .fields
            .iter()
            .filter(|field| field.key != "name" && field.kind != FieldKind::Handle)
            .collect();
        let (total, is_long) = (own.len(), own.len() > MANY_FIELDS);
        let own: Vec<_> =
            own.into_iter().filter(|field| !is_long || !is_a_late_repeat(field)).collect();
        // Notes go in as far as the reply has room. The peer's keys take some 220 bytes a field.
        let count = (own.len() + known.group.len()).max(1);
        let note_chars =
            Some((LIST_BYTES / count).saturating_sub(260)).filter(|&room| room >= 40).unwrap_or(0);
        let described = |field: &Field| describe_field(field, note_chars);
        let group = (!known.group.is_empty()).then(|| {
            let example: Value =
                known.group.iter().map(|field| (&field.key, example_value(field))).collect();
            json!({
                "key": known.group_key,
                "item_fields": known.group.iter().map(described).collect::<Value>(),
                "example": { &known.group_key: [example] },
                "note": format!("Give {} as a list of such objects.", known.group_key),
            })
        });
        let about = json!({
            "object_type": known.name,
            "version": release(self.version),
            "memo": self.memo(known, usize::MAX),
            "has_name": known.name_at.is_some(),
            "is_unique": known.is_unique,
            "is_extensible": group.is_some(),
            "extensible_size": group.is_some().then_some(known.group.len()),
            "required_fields": own.iter().filter(|field| field.required).map(|field| &field.key).collect::<Vec<_>>(),
            "extensible_group": group,
            "numbered_fields_left_out": total - own.len(),
            "doc_url": page_of(call, self.version, &known.name),
        });
        Ok(merged(
            about,
            Value::from_iter([("fields", own.into_iter().map(described).collect::<Value>())]),
        ))
    }

    fn memo(&self, known: &ObjectType, characters: usize) -> Option<String> {
        let memo = &self.schema.heading(&known.name)?.memo;
        (!memo.is_empty()).then(|| clipped(memo, characters))
    }
}

/// Such as `temperature_3`, which is like the two before it.
fn is_a_late_repeat(field: &Field) -> bool {
    field
        .key
        .split('_')
        .any(|word| word.parse().is_ok_and(|number: u32| (3..1000).contains(&number)))
}

fn describe_field(field: &Field, note_chars: usize) -> Value {
    let limit = |limit: Option<Limit>, exclusive| {
        limit.filter(|limit| limit.exclusive == exclusive).map(|limit| limit.value)
    };
    let choices = field.choices.iter().cloned().chain(field.numbers.iter().map(f64::to_string));
    let mut described = json!({
        "name": field.key,
        "field_type": match field.kind {
            FieldKind::Number if field.is_whole => "integer",
            FieldKind::Number => "number",
            FieldKind::Text | FieldKind::Handle => "string",
        },
        "required": field.required,
        "default": field.default.as_ref().map(|default| field.typed(default)),
        "units": field.units,
        "enum_values": Some(choices.collect::<Vec<_>>()).filter(|choices| !choices.is_empty()),
        "minimum": limit(field.minimum, false),
        "maximum": limit(field.maximum, false),
        "exclusive_minimum": limit(field.minimum, true),
        "exclusive_maximum": limit(field.maximum, true),
        "is_reference": !field.refers_to.is_empty(),
        "object_list": Some(&field.refers_to).filter(|lists| !lists.is_empty()),
    });
    if note_chars > 0 && !field.note.is_empty() {
        described["note"] = clipped(&field.note, note_chars).into();
    }
    described
}

fn example_value(field: &Field) -> Value {
    match (field.default.as_ref().or(field.choices.first()), field.kind) {
        (Some(value), _) => field.typed(value),
        (None, FieldKind::Number) => 0.into(),
        (None, _) => format!("<{}>", field.label).into(),
    }
}

/// List the schema's object types by group.
///
/// With more than limit, only each group's count is given.
///
/// Topics: which classes, kinds of objects EnergyPlus supports, categories, IDD.
#[derive(Deserialize, JsonSchema)]
pub struct ListObjectTypes {
    /// Part of its name.
    group: Option<String>,
    /// An EnergyPlus version, or 3.11 for OSM. Without it, the model's or the installed engine's.
    ///
    /// In short: As 25.2, or 3.11 for OSM.
    version: Option<String>,
    /// Up to 100.
    #[serde(default = "number::<50>")]
    limit: usize,
}

crate::register_tool!(ListObjectTypes);

impl Tool for ListObjectTypes {
    const NAME: &str = "list_object_types";
    const GROUP: Group = Group::Schema;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let Dictionary { schema, version } = Dictionary::meant(call, self.version, "").await?;
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        schema
            .headings()
            .for_each(|heading| groups.entry(heading.group()).or_default().push(&heading.name));
        let wanted = given(self.group);
        if let Some(wanted) = wanted.as_deref().map(str::trim) {
            let is_exact = groups.keys().any(|name| name.eq_ignore_ascii_case(wanted));
            let nearest = did_you_mean(wanted, groups.keys());
            groups
                .retain(|name, _| holds(name, wanted) && (!is_exact || name.len() == wanted.len()));
            if groups.is_empty() {
                refuse!(
                    "The group {:?} was not found.{nearest} Leave out group to see them all.",
                    clipped(wanted, 80)
                );
            }
        }
        let total: usize = groups.values().map(Vec::len).sum();
        // One group is as far as the list can be narrowed.
        let truncated = total > page_size(self.limit).min(MAX_TYPES_LISTED)
            && (groups.len() > 1 || wanted.is_none());
        let groups = groups.into_iter().map(|(name, types)| {
            (name, json!({ "count": types.len(), "types": (!truncated).then_some(types) }))
        });
        Ok(
            json!({ "version": release(version), "total_types": total, "truncated": truncated, "groups": groups.collect::<Value>() }),
        )
    }
}

/// Give an object type's fields, with their units, defaults, limits, choices and what they refer
/// to.
///
/// In short: Give an object type's fields, units, defaults and choices.
///
/// Topics: what inputs it takes, needs, required, allowed values, IDD, syntax.
#[derive(Deserialize, JsonSchema)]
pub struct DescribeObjectType {
    /// As Zone or OS:Space.
    object_type: String,
    /// An EnergyPlus version, or 3.11 for OSM. Without it, the model's or the installed engine's.
    ///
    /// In short: As 25.2, or 3.11 for OSM.
    version: Option<String>,
    /// Only this, in full.
    field_name: Option<String>,
}

crate::register_tool!(DescribeObjectType);

impl Tool for DescribeObjectType {
    const NAME: &str = "describe_object_type";
    const GROUP: Group = Group::Schema;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let dictionary = Dictionary::meant(call, self.version, &self.object_type).await?;
        let Some(field) = given(self.field_name) else {
            return dictionary.describe(call, &self.object_type);
        };
        let known = dictionary.schema.find(&self.object_type)?;
        let field = known
            .field_at(known.find_field(&field)?)
            .map(|field| describe_field(field, usize::MAX));
        Ok(json!({ "object_type": known.name, "fields": [field] }))
    }
}

/// Find object types by words of their name or description.
///
/// Topics: which EnergyPlus object, class is there for, should I use to model.
#[derive(Deserialize, JsonSchema)]
pub struct SearchSchema {
    /// Such as "gas boiler" or "ZoneHVAC".
    query: String,
    /// An EnergyPlus version, or 3.11 for OSM. Without it, the model's or the installed engine's.
    ///
    /// In short: As 25.2, or 3.11 for OSM.
    version: Option<String>,
    /// Up to 30.
    #[serde(default = "number::<10>")]
    limit: usize,
}

crate::register_tool!(SearchSchema);

impl Tool for SearchSchema {
    const NAME: &str = "search_schema";
    const GROUP: Group = Group::Schema;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let (query, limit) = (Query::new(&self.query)?, page_size(self.limit).min(MAX_MATCHES));
        let Dictionary { schema, version } =
            Dictionary::meant(call, self.version, &self.query).await?;
        let found = query.best(schema.headings(), limit, |heading| (&heading.name, &heading.memo));
        let matches: Vec<_> = found
            .into_iter()
            .map(|(_, heading)| {
                let memo = (!heading.memo.is_empty()).then(|| clipped(&heading.memo, 200));
                json!({ "object_type": heading.name, "group": heading.group(), "memo": memo, "doc_url": page_of(call, version, &heading.name) })
            })
            .collect();
        Ok(
            json!({ "query": clipped(&self.query, 200), "count": matches.len(), "limit": limit, "matches": matches }),
        )
    }
}

/// List the names in the model that a reference field may hold.
///
/// Topics: valid choices, what can I point to, pick, go in.
#[derive(Deserialize, JsonSchema)]
pub struct GetAvailableReferences {
    /// As People.
    object_type: String,
    /// Such as number_of_people_schedule_name.
    field_name: String,
    name_contains: Option<String>,
}

crate::register_tool!(GetAvailableReferences);

impl Tool for GetAvailableReferences {
    const NAME: &str = "get_available_references";
    const GROUP: Group = Group::Schema;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.read_model(move |document| {
            let known = document.schema().find(&self.object_type)?;
            let position = known.find_field(&self.field_name)?;
            let Some(field) = known.field_at(position).filter(|field| !field.refers_to.is_empty())
            else {
                let takes = known.field_at(position).map(Field::expectation).unwrap_or_default();
                refuse!(
                    "{} of {} is not a reference field: it takes {takes}.",
                    known.key_at(position),
                    known.name
                );
            };
            let part = given(self.name_contains);
            let names = |lists: &[String]| {
                let members = lists.iter().flat_map(|list| document.members_of(list));
                let wanted = members
                    .filter(|object| bem_edits::objects::name_holds(*object, part.as_deref()));
                let mut names: Vec<String> = wanted
                    .map(|object| object.name().unwrap_or_else(|| object.handle()).into())
                    .collect();
                names.sort_unstable();
                names.dedup();
                names
            };
            let (all, room) = (names(&field.refers_to), LIST_BYTES / 2);
            let by_list = field
                .refers_to
                .chunks(1)
                .map(|list| (&list[0], json!(fitting(&names(list), room / field.refers_to.len()))));
            Ok(json!({
                "object_type": known.name,
                "field_name": field.key,
                "total_available": all.len(),
                "truncated": fitting(&all, room).len() < all.len(),
                "available_names": fitting(&all, room),
                "by_reference_list": by_list.collect::<Value>(),
            }))
        })
        .await
    }
}
