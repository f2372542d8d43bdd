//! Faults that the schema shows too, and so can be traced to a field.

use bem_building::patterns::Patterns;
use bem_document::{Fault, Field, Finding, Object, number};
use serde_json::{Value, json};

use super::names::{has_words, meant};
use super::{Case, Inquiry};
use crate::ToolCall;
use crate::advice::Mend;
use crate::models::users_of;

const OTHER_SIDE: &str = "outside_boundary_condition_object";
/// A model that is broken throughout has more, and each is compared with each message.
const MAX_FINDINGS: usize = 200;
const SIGNS_OF_LOSS: [&str; 5] =
    ["not found", "invalid", "cannot be found", "could not find", "did not find"];
/// By the list that the field refers to. The first that fits decides.
const LOSSES: [(&str, &str); 6] = [
    ("*Schedule*", "missing_schedule"),
    ("*Material*", "missing_material"),
    ("*Construction*", "missing_construction"),
    ("*Functions *Curve*", "missing_curve"),
    ("*Surf* OutFace*", "missing_surface"),
    ("ZoneNames ZoneAnd* Space*", "missing_zone"),
];

struct Faulty<'a, 'i> {
    finding: &'i Finding,
    object: Object<'a>,
    at: usize,
    field: &'a Field,
}

fn faulty<'a, 'i>(
    inquiry: &'i Inquiry<'a>,
    wanted: impl Fn(Fault) -> bool,
) -> impl Iterator<Item = Faulty<'a, 'i>> {
    let findings = inquiry.findings().iter().filter(move |it| wanted(it.fault)).take(MAX_FINDINGS);
    findings.filter_map(|finding| {
        let (object, key) = (inquiry.models.own?.get(finding.id?)?, finding.field.as_ref()?);
        let known = object.object_type()?;
        let at = object
            .position(key)
            .or_else(|| (0..object.value_count()).find(|at| known.key_at(*at) == *key))?;
        Some(Faulty { finding, object, at, field: object.field_at(at)? })
    })
}

fn lost<'a, 'i>(
    inquiry: &'i Inquiry<'a>,
    message: &'i str,
) -> impl Iterator<Item = Faulty<'a, 'i>> {
    faulty(inquiry, |fault| fault == Fault::Dangling)
        .filter(move |it| has_words(message, &it.object.value(it.at)))
}

/// The engine words these in too many ways for a table. But it quotes the name that leads nowhere.
pub(super) fn kind_of_lost_link(inquiry: &Inquiry, message: &str) -> Option<&'static str> {
    let lower = message.to_ascii_lowercase();
    let first = SIGNS_OF_LOSS
        .iter()
        .any(|sign| lower.contains(sign))
        .then(|| lost(inquiry, message).next())??;
    let fits = |lists| first.field.refers_to.iter().any(|list| Patterns(lists).matches(list));
    Some(LOSSES.iter().find(|(lists, _)| fits(lists)).map_or("missing_reference", |(_, kind)| kind))
}

/// Sets each field to its value. It is complete if each has one.
fn correct<'a>(
    all: Vec<Faulty<'a, '_>>,
    value: impl Fn(&Faulty) -> Option<Value>,
    otherwise: impl Fn(&Faulty) -> ToolCall,
) -> Option<Mend<'a>> {
    let mut mend =
        Mend { detail: all.first()?.finding.message.clone(), is_complete: true, ..Mend::default() };
    for it in all {
        let call = value(&it).and_then(|value| ToolCall::set(it.object, [(it.at, value)]));
        mend.is_complete &= call.is_some();
        mend.calls.push(call.unwrap_or_else(|| otherwise(&it)));
        mend.objects.push(it.object);
    }
    Some(mend)
}

fn describe(it: &Faulty) -> ToolCall {
    ToolCall::new(
        "describe_object_type",
        json!({ "object_type": it.object.type_name(), "field_name": it.field.key }),
    )
}

pub(super) fn lost_link<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let nearest = |it: &Faulty| {
        let faces_it =
            |other: &Object| other.target(OTHER_SIDE).is_some_and(|side| side.id == it.object.id);
        if let Some(other) =
            users_of(it.object).find(faces_it).filter(|_| it.field.key == OTHER_SIDE)
        {
            return Some(json!(other.name()));
        }
        let members = it.field.refers_to.iter().flat_map(|list| case.own.members_of(list));
        meant(&it.object.value(it.at), members.filter_map(Object::name)).map(|name| json!(name))
    };
    let choices = |it: &Faulty| {
        let arguments = json!({ "object_type": it.object.type_name(), "field_name": it.field.key });
        ToolCall::new("get_available_references", arguments)
    };
    correct(lost(case.inquiry, case.message).take(13).collect(), nearest, choices)
}

fn in_named<'a, 'i>(case: &Case<'a, 'i>, wanted: fn(Fault) -> bool) -> Vec<Faulty<'a, 'i>> {
    // An object that has no name is called after its type.
    let is_named = |it: &Faulty| match it.object.name() {
        Some(_) => case.objects.iter().any(|named| named.id == it.object.id),
        None => case.message.contains(&format!("[{}]", it.object.type_name())),
    };
    faulty(case.inquiry, wanted).filter(is_named).collect()
}

pub(super) fn bad_value<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let likely = |it: &Faulty| {
        let given = it.object.value(it.at);
        match (it.finding.fault, number(&given)) {
            // A percentage where a fraction belongs.
            (Fault::Maximum { .. }, Some(value @ 2.0..=100.0))
                if it.field.maximum?.value == 1.0 =>
            {
                Some(json!(value / 100.0))
            }
            (_, Some(_)) => None,
            _ => {
                let bare = it
                    .field
                    .units
                    .as_ref()
                    .and_then(|units| number(given.strip_suffix(units.as_str())?.trim()));
                bare.map(|it| json!(it)).or_else(|| Some(json!(meant(&given, &it.field.choices)?)))
            }
        }
    };
    let is_of_a_value = |fault| !matches!(fault, Fault::Required | Fault::Dangling);
    correct(in_named(case, is_of_a_value), likely, describe)
}

pub(super) fn blank<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    correct(in_named(case, |fault| fault == Fault::Required), |_| None, describe)
}

pub(super) fn missing_object<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let fields = json!({
        "starting_vertex_position": "UpperLeftCorner",
        "vertex_entry_direction": "Counterclockwise",
        "coordinate_system": "Relative",
    });
    let detail =
        "The call takes vertices as counterclockwise, and relative to their zones' origins.";
    let rules = "GlobalGeometryRules";
    case.message
        .contains(rules)
        .then(|| Mend::whole(detail, vec![ToolCall::add(rules, "", fields)]))
}

fn found<'a>(case: &Case<'a, '_>, fault: Fault, call: fn(Object) -> ToolCall) -> Option<Mend<'a>> {
    let mut findings = case.inquiry.findings().iter().filter(|it| it.fault == fault);
    let finding = findings
        .clone()
        .find(|it| has_words(case.message, &it.type_name))
        .or_else(|| findings.next())?;
    let object = case.own.get(finding.id?)?;
    Some(Mend::start(&finding.message, vec![call(object)]).about([object]))
}

pub(super) fn overrun<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    found(case, Fault::UnknownField, |it| {
        ToolCall::new("describe_object_type", json!({ "object_type": it.type_name() }))
    })
}

pub(super) fn unknown_type<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    found(case, Fault::UnknownType, |it| {
        ToolCall::new("search_schema", json!({ "query": it.type_name() }))
    })
}

pub(super) fn second_one<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    found(case, Fault::Singleton, handles)
}

pub(super) fn namesakes<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let all: Vec<_> = case.own.named(&case.objects.first()?.name()?).collect();
    Some(Mend::start("", all.iter().copied().map(handles).collect()).about(all))
}

fn handles(object: Object) -> ToolCall {
    ToolCall::new("list_model_objects", json!({ "object_type": object.type_name() }))
}
