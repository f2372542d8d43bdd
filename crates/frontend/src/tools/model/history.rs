//! A model's revisions: listing, undoing and comparing them.

use std::collections::BTreeMap;

use bem_document::{Difference, Document, Format, diff};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::LIST_BYTES;
use super::replies::identity;
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::tools::{Effect, Group, Tool, given, merged, number, page_size};
use crate::words::{fitting, shown, timestamp};
use crate::workspace::{Access, Loaded, Reading};

const MAX_LOG_ENTRIES: usize = 100;
const FIELDS_SHOWN: usize = 20;
const TYPES_SHOWN: usize = 25;

/// List the model's latest changes, oldest first, each with its revision for undo_change and
/// diff_models.
///
/// In short: List the model's latest changes and revisions.
///
/// Topics: history, what have you changed so far, edits made, audit trail, recap.
#[derive(Deserialize, JsonSchema)]
pub struct GetChangeLog {
    /// Up to 100.
    #[serde(default = "number::<20>")]
    limit: usize,
    /// Leave out so many of the latest.
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(GetChangeLog);

impl Tool for GetChangeLog {
    const NAME: &str = "get_change_log";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        if call.model.is_none() && call.workspace.current(&call.user.models).is_none() {
            return Ok(json!({ "entry_count": 0, "entries": [] }));
        }
        call.on_model(Access::Read, move |model, _| {
            let journal = model.journal();
            let end = journal.revisions.len().saturating_sub(self.offset);
            let start = end.saturating_sub(page_size(self.limit).min(MAX_LOG_ENTRIES));
            let in_effect: Vec<_> = journal.lineage(model.revision()).take_while(|&number| number >= start).collect();
            let entries = (start..end).map(|number| {
                let revision = &journal.revisions[number];
                let mut entry = json!({ "revision": number, "tool": revision.entry.tool, "at": timestamp(revision.entry.at), "summary": revision.entry.summary });
                if !revision.is_a_return() && !in_effect.contains(&number) {
                    entry["undone"] = true.into();
                }
                entry
            });
            Ok(json!({ "entry_count": end - start, "entries": entries.collect::<Vec<_>>(), "unsaved_edits": journal.has_unsaved_edits() }))
        })
        .await
    }
}

/// Take back the model's last change, or several, or return to any revision.
///
/// That also redoes what was undone. No file changes until the model is saved.
///
/// Topics: revert, roll back, oops, redo, restore, mistake, put it back, previous edit.
#[derive(Deserialize, JsonSchema)]
pub struct UndoChange {
    /// Else 1.
    #[schemars(range(min = 1))]
    steps: Option<usize>,
    /// Or the revision to return to, from get_change_log. 0 is the model as it was loaded.
    ///
    /// In short: 0 is as loaded.
    to_revision: Option<usize>,
}

crate::register_tool!(UndoChange);

impl Tool for UndoChange {
    const NAME: &str = "undo_change";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Adds;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.on_model(Access::Write, move |model, call| {
            let lineage = || model.journal().lineage(model.revision());
            let to = match (self.steps, self.to_revision) {
                (Some(2..), Some(_)) => {
                    refuse!("steps and to_revision exclude each other. Give one of them.")
                }
                (_, Some(revision)) => model.check_revision(revision)?,
                (steps, None) => match lineage().nth(steps.unwrap_or(1)) {
                    Some(revision) => revision,
                    None => refuse!(
                        "The model has {} changes to undo. get_change_log lists them, and to_revision redoes one.",
                        lineage().count() - 1
                    ),
                },
            };
            let kept: Vec<_> = model.journal().lineage(to).collect();
            let is_lost =
                |number: &usize| kept.binary_search_by(|other| number.cmp(other)).is_err();
            let summary_of =
                |number: usize| model.journal().revisions[number].entry.summary.clone();
            let undone: Vec<_> = lineage().take_while(is_lost).map(summary_of).collect();
            model.return_to(call, to, format!("Returned to revision {to}"))?;
            Ok(json!({
                "returned_to": to,
                "undone_count": undone.len(),
                "undone": fitting(&undone, LIST_BYTES / 2),
                "unsaved_edits": model.journal().has_unsaved_edits(),
            }))
        })
        .await
    }
}

/// Compare two files, models or revisions, field by field. Layout, order, letter case and stated
/// defaults do not count. Each side is a path, a handle, a revision of the model (3), or both
/// (m-0123456789@3). With no arguments, it shows the unsaved edits.
///
/// In short: Compare two files, models or revisions, field by field.
///
/// Topics: what differs, differences between inputs, versions, changed between.
#[derive(Deserialize, JsonSchema)]
pub struct DiffModels {
    /// A path, handle or revision.
    ///
    /// Without it, the model as it was last loaded or saved.
    old: Option<String>,
    /// Else as it is now.
    new: Option<String>,
    /// Its beginning.
    object_type: Option<String>,
    /// 0 for all that fit.
    #[serde(default = "number::<30>")]
    max_results: usize,
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(DiffModels);

impl Tool for DiffModels {
    const NAME: &str = "diff_models";
    const GROUP: Group = Group::Models;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let (old_name, old) = side(call, given(self.old), true).await?;
        let (new_name, new) = side(call, given(self.new), false).await?;
        if (old.format() == Format::Osm) != (new.format() == Format::Osm) {
            refuse!(
                "An OSM has no objects in common with an IDF. Translate it with convert_to_idf, and compare that."
            );
        }
        let listing = Listing::Page {
            prefix: self.object_type.unwrap_or_default(),
            offset: self.offset,
            most: page_size(self.max_results),
        };
        let compared = call.blocking(move |_| Ok(listing.compare(&old, &new))).await?;
        Ok(merged(json!({ "old": old_name, "new": new_name }), compared))
    }
}

/// A document, and what the reply calls it.
async fn side(call: &Call, named: Option<String>, is_old: bool) -> Result<(String, Document)> {
    let text = named.as_deref().unwrap_or_default().trim();
    let (handle, revision) = text.split_once('@').unwrap_or(if text.parse::<usize>().is_ok() {
        ("", text)
    } else {
        (text, "")
    });
    if Format::of(text.as_ref()).is_some() || !handle.is_empty() && !handle.starts_with("m-") {
        let loaded = Loaded::read(call, text, Reading::default()).await?;
        return Ok((loaded.path().map(shown).unwrap_or_default(), loaded.document));
    }
    let Ok(revision) =
        Some(revision).filter(|number| !number.is_empty()).map(str::parse::<usize>).transpose()
    else {
        refuse!("A revision is a whole number, as in m-0123456789@3. get_change_log lists them.");
    };
    let call = call.about(given(Some(handle.into())).or(call.model.clone()));
    call.with_model(call.model_handle(Access::Read)?, move |model, call| {
        let usual = if is_old && named.is_none() {
            model.journal().saved_revision()
        } else {
            model.revision()
        };
        let revision = revision.unwrap_or(usual);
        Ok((format!("{}@{revision}", model.handle), model.document_at(call, revision)?))
    })
    .await
}

/// Which of the differences to spell out.
pub enum Listing {
    /// In the model's order, of the types that begin with `prefix`.
    Page { prefix: String, offset: usize, most: usize },
    /// One of each type before a second of any, for a reply that has no further pages.
    Sample { most: usize },
}

impl Listing {
    pub fn compare(&self, old: &Document, new: &Document) -> Value {
        let differences = diff(old, new);
        let mut by_type = BTreeMap::<_, [usize; 3]>::new();
        for difference in &differences {
            by_type.entry(difference.object().type_name()).or_default()[kind(difference).0] += 1;
        }
        let [added, removed, changed] =
            [0, 1, 2].map(|kind| by_type.values().map(|counts| counts[kind]).sum::<usize>());
        let mut by_type: Vec<_> = by_type.into_iter().collect();
        by_type.sort_by_key(|(name, counts)| {
            (is_wiring(name), std::cmp::Reverse(counts.iter().sum::<usize>()))
        });
        let ranks: BTreeMap<_, _> = by_type.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        let by_type = by_type.into_iter().take(TYPES_SHOWN).map(|(name, counts)| {
            (
                name,
                ["added", "removed", "changed"]
                    .into_iter()
                    .zip(counts)
                    .filter(|(_, count)| *count > 0)
                    .collect::<Value>(),
            )
        });
        let mut wanted: Vec<_> = differences.iter().collect();
        let (offset, most) = match self {
            Self::Page { prefix, offset, most } => {
                let prefix = prefix.trim().to_ascii_lowercase();
                wanted
                    .retain(|it| it.object().type_name().to_ascii_lowercase().starts_with(&prefix));
                wanted.sort_by_cached_key(|it| is_wiring(&it.object().type_name()));
                (*offset, *most)
            }
            Self::Sample { most } => {
                let mut seen = vec![0; ranks.len()];
                let in_turn = wanted.iter().map(|&it| {
                    let type_name = it.object().type_name();
                    let rank: usize = ranks[&type_name];
                    seen[rank] += 1;
                    ((is_wiring(&type_name), seen[rank], rank), it)
                });
                wanted = BTreeMap::from_iter(in_turn).into_values().collect();
                (0, *most)
            }
        };
        let wanted = wanted.get(offset..).unwrap_or_default();
        let listed: Vec<_> =
            wanted.iter().copied().take(most.min(LIST_BYTES)).map(spelt_out).collect();
        let listed = fitting(&listed, LIST_BYTES * 3 / 4);
        let mut reply = json!({
            "identical": differences.is_empty(),
            "added": added,
            "removed": removed,
            "changed": changed,
            "by_type": by_type.collect::<Value>(),
            "changes": listed,
        });
        if matches!(self, Self::Page { .. }) {
            reply["next_offset"] =
                (listed.len() < wanted.len()).then_some(offset + listed.len()).into();
        }
        reply
    }
}

/// A change of HVAC moves hundreds of these, and they tell a reader least.
fn is_wiring(type_name: &str) -> bool {
    ["OS:Connection", "OS:Node", "OS:PortList"].contains(&type_name)
}

fn kind(difference: &Difference) -> (usize, &'static str) {
    match difference {
        Difference::Added(_) => (0, "added"),
        Difference::Removed(_) => (1, "removed"),
        Difference::Changed { .. } => (2, "changed"),
    }
}

fn spelt_out(difference: &Difference) -> Value {
    let object = difference.object();
    let mut change = merged(json!({ "change": kind(difference).1 }), identity(object));
    // Such as a zone's sizing, which is known only by its zone.
    if object.name().is_none()
        && let Some(owner) = object.targets().iter().find_map(|(_, target)| target.name())
    {
        change["refers_to"] = owner.into();
    }
    if let Difference::Changed { fields, .. } = difference {
        let shown = fields.iter().take(FIELDS_SHOWN);
        change["fields"] = shown
            .map(|field| (&field.field, json!({ "old": field.old, "new": field.new })))
            .collect();
        if fields.len() > FIELDS_SHOWN {
            change["fields_changed"] = fields.len().into();
        }
    }
    change
}
