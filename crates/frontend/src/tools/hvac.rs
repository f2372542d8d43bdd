//! What the Appendix G systems are, and a code's efficiencies for any equipment. The tools that
//! build and read loops are in `bem_edits`.

use std::collections::BTreeMap;

use bem_hvac::baseline::{SYSTEMS, System};
use bem_hvac::decoupled::TEMPLATES;
use bem_hvac::efficiencies::{self, Applied};
use bem_hvac::topology::Builder;
use bem_standards::Template;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::runs::sizing;
use crate::tools::{Effect, Group, Tool, given, merged, yes};
use crate::words::fitting;
use crate::workspace::Access;

/// Of a reply, what the list with an entry for each piece of equipment may take.
const LIST_BYTES: usize = 4500;
/// More entries than these never fit.
const LISTED: usize = 100;

/// List the Appendix G baseline systems and the other HVAC templates.
///
/// Topics: which system types can you build, options, choices, available.
#[derive(Deserialize, JsonSchema)]
pub struct ListBaselineSystems {}

crate::register_tool!(ListBaselineSystems);

impl Tool for ListBaselineSystems {
    const NAME: &str = "list_baseline_systems";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, _: &Call) -> Result<Value> {
        let baselines = SYSTEMS.map(|it| {
            json!({ "category": "baseline", "system_type": it.number, "name": it.about.name, "description": it.about.description })
        });
        let others = TEMPLATES.map(
            |it| json!({ "category": "modern", "name": it.about.name, "description": it.about.description }),
        );
        Ok(
            json!({ "total_count": baselines.len() + others.len(), "baseline_systems": baselines, "modern_templates": others }),
        )
    }
}

/// Describe one Appendix G baseline system, and say which buildings get it.
///
/// In short: Describe one Appendix G baseline system.
///
/// Topics: what is system 7, explain, which buildings get it, consist of.
#[derive(Deserialize, JsonSchema)]
pub struct GetBaselineSystemInfo {
    system_type: i64,
}

crate::register_tool!(GetBaselineSystemInfo);

impl Tool for GetBaselineSystemInfo {
    const NAME: &str = "get_baseline_system_info";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, _: &Call) -> Result<Value> {
        Ok(json!({ "system": System::parse("system_type", &self.system_type.to_string())? }))
    }
}

/// Size an OSM's HVAC by a design-day run, then set its efficiencies and fan power to ASHRAE 90.1's
/// for those sizes, even where they were better. Says what it skipped. Call it again when loads
/// change.
///
/// In short: Size an OSM's HVAC, and set its efficiencies and fan power to ASHRAE 90.1's.
///
/// Topics: code minimum, compliant, standard COP, EER.
#[derive(Deserialize, JsonSchema)]
pub struct ApplyCodeEfficiencies {
    /// 90.1-2004 to 90.1-2022, or 90.1-PRM-2019 (Appendix G). Without it, that if the model has a
    /// baseline system, else 90.1-2019.
    ///
    /// In short: 90.1-2004 to 90.1-2022, or 90.1-PRM-2019.
    template: Option<String>,
    /// False leaves fans as they are.
    #[serde(default = "yes")]
    fan_power: bool,
}

crate::register_tool!(ApplyCodeEfficiencies);

impl Tool for ApplyCodeEfficiencies {
    const NAME: &str = "apply_code_efficiencies";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let template = given(self.template).map(|it| Template::parse(&it)).transpose()?;
        let handle = call.model_handle(Access::Write)?;
        let prepared = call.with_model(handle.clone(), |model, call| {
            let mut copy = model.document().clone();
            let mut b = Builder::new(&mut copy)?;
            if !efficiencies::has_equipment(b.model) {
                refuse!("The model has no HVAC equipment. add_baseline_system gives it some.");
            }
            efficiencies::follow_climate(&mut b, &*call.standards()?)?;
            Ok((sizing::model_to_size(copy, model.place(call)?)?, model.revision()))
        });
        let (file, revision) = prepared.await?;
        let sized = sizing::size(call, file).await?;
        call.with_model(handle, move |model, call| {
            if model.revision() != revision {
                refuse!("The model changed during its sizing run, so nothing was set. Call again.");
            }
            let standards = call.standards()?;
            let reply = model.edit(call, |document| {
                let template = template.unwrap_or_else(|| efficiencies::usual_template(document));
                let mut b = Builder::new(document)?;
                let notes = efficiencies::follow_climate(&mut b, &standards)?;
                let mut applied = efficiencies::apply(&mut b, standards.code(template), &sized.sizes, self.fan_power)?;
                applied.notes.splice(0..0, notes);
                let run = json!({ "template": template.to_string(), "sizing_run_id": sized.run_id, "sizing_cached": sized.is_cached });
                Ok((format!("Applied the efficiencies of {template}"), merged(run, applied_reply(&applied))))
            })?;
            Ok(merged(reply, model.stamp()))
        })
        .await
    }
}

fn applied_reply(applied: &Applied) -> Value {
    let mut counts = BTreeMap::<_, usize>::new();
    // The first of each type comes first, so that a list that is cut short still shows every type.
    let ranked = applied.settings.iter().map(|setting| {
        let count = counts.entry(setting.object_type.as_str()).or_default();
        *count += 1;
        (*count, setting)
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let settings: Vec<_> = ranked.iter().take(LISTED).map(|(_, setting)| json!(setting)).collect();
    let shown = fitting(&settings, LIST_BYTES);
    let skipped = applied.skipped.iter().map(|((object_type, reason), names)| {
        json!({ "object_type": object_type, "count": names.len(), "first": names[0], "reason": reason })
    });
    json!({
        "num_set": applied.settings.len(),
        "num_changed": applied.settings.iter().filter(|it| it.old != Some(it.new)).count(),
        "set_by_type": counts,
        "settings": shown,
        "not_listed": applied.settings.len() - shown.len(),
        "skipped": skipped.collect::<Vec<_>>(),
        "notes": fitting(&applied.notes, 1500),
    })
}
