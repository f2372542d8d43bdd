//! Mends for an IDF's nodes, which are only names that two objects share.

use bem_building::patterns::Patterns;
use bem_document::Object;
use foldhash::HashMap;
use serde_json::json;

use super::Case;
use super::names::{has_words, meant, only};
use crate::ToolCall;
use crate::advice::Mend;
use crate::models::{name_of, users_of};

/// Where each node is named, by its name in upper case.
pub(super) type Uses<'a> = HashMap<String, Vec<(Object<'a>, usize)>>;

impl<'a> Case<'a, '_> {
    fn nodes(&self) -> &Uses<'a> {
        self.inquiry.nodes.get_or_init(|| {
            let mut uses = Uses::default();
            // An OSM's nodes are objects, and its links cannot be misspelt.
            for object in self.own.objects().filter(|_| !self.is_osm()) {
                for at in
                    (0..object.value_count()).filter(|at| Patterns("*node*").has_field(object, *at))
                {
                    uses.entry(object.value(at).to_ascii_uppercase())
                        .or_default()
                        .push((object, at));
                }
            }
            uses.remove("");
            uses
        })
    }

    /// The node that follows a label such as `Node="`, as the model spells it, and its uses.
    pub(super) fn node_after(&self, label: &str) -> Option<(String, &[(Object<'a>, usize)])> {
        let rest = self.message.split_once(label)?.1;
        let name = rest.split(['"', '\'']).next()?.split(" connects to").next()?.trim();
        let uses = self.nodes().get(&name.to_ascii_uppercase())?;
        Some((uses[0].0.value(uses[0].1).into(), uses))
    }
}

pub(super) fn misspelt<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let (name, uses) = case.node_after("Node=\"").or_else(|| case.node_after("Node "))?;
    // These are named once in a sound model too.
    let stands_alone = Patterns("zone_air_node* *relief* *exhaust* *outdoor* *condenser_air*");
    let lone = case
        .nodes()
        .iter()
        .filter(|(_, uses)| uses.len() == 1 && !stands_alone.has_field(uses[0].0, uses[0].1));
    let (lone, lower) = (lone.map(|(name, _)| name), name.to_lowercase());
    let is_cut_short = |other: &str| other.starts_with(&lower) || lower.starts_with(other);
    // A longer slip counts only on a component whose branch or parent names the node.
    let is_involved = |other: &&String| {
        users_of(case.nodes()[*other][0].0).any(|by| uses.iter().any(|(it, _)| it.id == by.id))
    };
    let Some(slip) =
        meant(&name, lone.clone()).or_else(|| only(&name, lone.filter(is_involved), is_cut_short))
    else {
        let call = ToolCall::new("search_objects", json!({ "query": name }));
        return Some(
            Mend::start(format!("It is {name}."), vec![call]).about(uses.iter().map(|(it, _)| *it)),
        );
    };
    let (object, at) = case.nodes()[slip][0];
    let detail =
        format!("{object} has {}, which nothing else names, for {name}.", object.value(at));
    Some(Mend::whole(detail, vec![ToolCall::set(object, [(at, json!(name))])?]).about([object]))
}

pub(super) fn close_branch<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let branch = case.first("Branch")?;
    let is_lone = |at| {
        case.nodes().get(&branch.value(at).to_ascii_uppercase()).is_some_and(|uses| uses.len() == 1)
    };
    // A component is its type, its name, its inlet and its outlet.
    let joints = branch.group_starts().skip(1).map(|start| (start - 1, start + 2));
    let mends = joints
        .filter(|(outlet, inlet)| {
            !branch.value(*outlet).eq_ignore_ascii_case(&branch.value(*inlet))
        })
        .map(|(outlet, inlet)| match (is_lone(outlet), is_lone(inlet)) {
            (false, true) => Some((inlet, json!(branch.value(outlet)))),
            (true, false) => Some((outlet, json!(branch.value(inlet)))),
            _ => None,
        });
    let call = ToolCall::set(branch, mends.collect::<Option<Vec<_>>>()?)?;
    Some(Mend::whole("The branch names a node that nothing else has.", vec![call]).about([branch]))
}

pub(super) fn own_air_node<'a>(case: &Case<'a, '_>) -> Option<Mend<'a>> {
    let zone = case.first("Zone").filter(|_| has_words(case.message, "Zone Air Node Name"))?;
    let connections = users_of(zone).find(|it| it.is("ZoneHVAC:EquipmentConnections"))?;
    let name = Some(format!("{:.90} Air Node", name_of(zone)))
        .filter(|it| !case.nodes().contains_key(&it.to_ascii_uppercase()))?;
    Some(Mend::whole(
        "",
        vec![ToolCall::update(connections, json!({ "zone_air_node_name": name }))],
    ))
}
