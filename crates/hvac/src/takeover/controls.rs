//! Hands the controls of a system that stays from the zones that leave it to one that stays.

use bem_building::patterns::{Patterns, repeats};
use bem_document::{Object, ObjectId, Rejected};
use foldhash::HashSet;

use super::removal::family;
use crate::fields;
use crate::thermostats::has_setpoints;
use crate::topology::{Builder, control_variable};

const CONTROL_FIELDS: Patterns = Patterns(
    "control_zone_name controlling_zone* controlled_zone* humidistat_control_zone* \
     *master_thermostat* model_object",
);

pub struct Succession {
    system: ObjectId,
    left: HashSet<ObjectId>,
    heir: Option<ObjectId>,
    /// For controls that follow a humidistat.
    humid_heir: Option<ObjectId>,
}

impl Succession {
    pub fn new(system: Object, left: &[Object], staying: &[Object]) -> Self {
        let first = |fits: fn(Object) -> bool| staying.iter().find(|zone| fits(**zone));
        Self {
            system: system.id,
            left: left.iter().map(|zone| zone.id).collect(),
            heir: first(has_setpoints).or(staying.first()).map(|zone| zone.id),
            humid_heir: first(|zone| zone.target("humidistat_name").is_some()).map(|zone| zone.id),
        }
    }

    /// Returns what no zone can control now, and must go.
    pub fn carry_out(
        self,
        b: &mut Builder,
        gone: &HashSet<ObjectId>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<ObjectId>, Rejected> {
        let mut parts: Vec<_> =
            family(b.model, vec![self.system]).difference(gone).copied().collect();
        parts.sort();
        let mut idle = Vec::new();
        for &id in &parts {
            let part = b.object(id);
            let targets = part.targets().into_iter().filter(|(_, it)| self.left.contains(&it.id));
            let fields = targets.map(|(at, _)| at).filter(|at| CONTROL_FIELDS.has_field(part, *at));
            let positions: Vec<_> = fields.collect();
            let Some(&at) = positions.first() else { continue };
            let is_a_controller = part.is("OS:Controller:OutdoorAir");
            let is_humid = is_a_controller || Patterns("*:Humidity:*").has(part);
            let heir = if is_humid { self.humid_heir } else { self.heir };
            if repeats(part, at) && positions.len() < part.group_starts().len() {
                let kept =
                    (0..part.value_count()).filter(|at| positions.binary_search(at).is_err());
                b.model.set_all(id, kept.map(|at| part.value(at).into()).collect())?;
            } else if let Some(heir) = heir {
                warnings.push(format!(
                    "{part} followed a zone that has left, and now follows {}.",
                    b.object(heir)
                ));
                let mut values = part.to_values();
                values.truncate(if repeats(part, at) { at + 1 } else { usize::MAX });
                values[at] = b.object(heir).handle().into();
                b.model.set_all(id, values)?;
            } else if is_a_controller {
                b.set(
                    id,
                    fields! { high_humidity_control: false, humidistat_control_zone_name: "" },
                )?;
            } else {
                warnings
                    .push(format!("{part} is removed, as no zone that stays has a humidistat."));
                let humidifies = control_variable(part).starts_with("Minimum");
                let is_idle =
                    |id: &&ObjectId| humidifies && Patterns("Humidifier:*").has(b.object(**id));
                idle.extend(parts.iter().filter(is_idle).chain([&id]));
            }
        }
        Ok(idle)
    }
}
