//! What a zone is built of, and what heats, cools and occupies it.

use bem_document::{Document, Object, ObjectId};
use foldhash::HashMap;

use super::Zone;
use crate::defaults;
use crate::ownership::{Bond, bound_to, names_its_parent};
use crate::patterns::{Patterns, bare_type};
use crate::surfaces::{SURFACES, construction};

pub type Attachments<'a> = HashMap<ObjectId, Vec<Object<'a>>>;

const SERVERS: Patterns = Patterns("ZoneHVAC:Equipment* HVACTemplate:Zone:*");
const THERMOSTATS: Patterns =
    Patterns("ZoneControl:Thermostat* ThermostatSetpoint:* HVACTemplate:Thermostat");

impl<'a> Zone<'a> {
    /// Those of its surfaces and openings, inherited ones too.
    pub fn constructions(&self) -> Vec<Object<'a>> {
        let all = self.surfaces.iter().chain(&self.mirrored).chain(&self.openings);
        distinct(all.copied().filter_map(construction))
    }

    /// The equipment in its list, or its template.
    pub fn equipment(&self) -> Vec<Object<'a>> {
        equipment_of(self.object)
    }

    pub fn thermostats(&self) -> Vec<Object<'a>> {
        let attached = self.attached_to(self.object);
        let templates = attached.iter().filter_map(|item| item.target("template_thermostat_name"));
        let own = self.object.target("thermostat_name");
        distinct(
            attached.iter().copied().chain(templates).chain(own).filter(|it| THERMOSTATS.has(*it)),
        )
    }

    /// Those of its loads, thermostats and equipment, inherited ones too.
    pub fn schedules(&self) -> Vec<Object<'a>> {
        let mut users = self.attached_to(self.object);
        let mut found = Vec::new();
        for &space in &self.spaces {
            let mut loads = self.attached_to(space);
            if space.is("OS:Space") {
                loads.extend(
                    defaults::space_type(space).into_iter().flat_map(|it| self.attached_to(it)),
                );
                found.extend(loads.iter().flat_map(|load| defaults::schedules(*load)));
            }
            users.extend(loads);
        }
        let thermostats = self.thermostats();
        users.extend(thermostats.iter().flat_map(|thermostat| bound_to(*thermostat, Bond::Shares)));
        users.extend(thermostats.into_iter().chain(self.equipment()));
        let targets = users.into_iter().flat_map(Object::targets).map(|(_, target)| target);
        distinct(targets.filter(|it| Patterns("Schedule:*").has(*it)).chain(found))
    }

    fn attached_to(&self, place: Object<'a>) -> Vec<Object<'a>> {
        let all = self.attachments.get_or_init(|| attachments(place.document));
        all.get(&place.id).cloned().unwrap_or_default()
    }
}

pub fn equipment_of<'a>(zone: Object<'a>) -> Vec<Object<'a>> {
    let (model, mut found) = (zone.document, Vec::new());
    for by in model.referrers(zone.id) {
        let item = model.object(by.from);
        if !SERVERS.has(item) || !names_its_parent(item, by.position) {
            continue;
        }
        let list = match bare_type(item) {
            "ZoneHVAC:EquipmentConnections" => item.target("zone_conditioning_equipment_list_name"),
            "ZoneHVAC:EquipmentList" => Some(item),
            template if template.starts_with("HVACTemplate:Zone:") => {
                found.push(item);
                None
            }
            _ => None,
        };
        // An IDF wraps each terminal in a distribution unit.
        let unwrapped = |unit: Object<'a>| unit.target("air_terminal_name").unwrap_or(unit);
        found.extend(list.into_iter().flat_map(|list| bound_to(list, Bond::Owns)).map(unwrapped));
    }
    found
}

/// What stands in each zone, space and space type, or in a list that has it, but for surfaces.
fn attachments(model: &Document) -> Attachments<'_> {
    let mut all = Attachments::default();
    for (type_name, _) in model.types() {
        let Some(first) = model.first(type_name).filter(|it| !SURFACES.has(*it)) else { continue };
        let count = first.object_type().map_or(0, |known| known.fields.len());
        for position in (0..count).filter(|at| names_its_parent(first, *at)) {
            for object in model.of_type(type_name) {
                let parent = object.target_at(position);
                parent
                    .into_iter()
                    .for_each(|parent| all.entry(parent.id).or_default().push(object));
            }
        }
    }
    for list in Patterns("ZoneList SpaceList").objects(model) {
        let shared = all.remove(&list.id).unwrap_or_default();
        for (_, member) in list.targets() {
            all.entry(member.id).or_default().extend(&shared);
        }
    }
    all
}

fn distinct<'a>(objects: impl Iterator<Item = Object<'a>>) -> Vec<Object<'a>> {
    let mut all: Vec<_> = objects.collect();
    all.sort_by_key(|object| object.id);
    all.dedup_by_key(|object| object.id);
    all
}
