//! Replaces air terminals.

use bem_arguments::{Effect, Group};
use bem_document::{Document, clipped, reject};
use bem_hvac::find;
use bem_hvac::terminals::{Replaced, Replacement, Scope, Terminal};
use bem_hvac::topology::Builder;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::edits::with_effects;
use crate::replies::fitting;
use crate::{Changed, Edit, Result, Tables};

const ZONE_BYTES: usize = 5000;
const OPTIONS: [&str; 2] = ["min_airflow_fraction", "fan_power_w_per_cfm"];

fn replacement(kind: &str, options: &Map<String, Value>) -> Result<Replacement> {
    let terminal = Terminal::parse(kind)?;
    if let Some(key) = options.keys().find(|key| !OPTIONS.contains(&key.as_str())) {
        reject!("terminal_options has no {:?}. Valid: {}.", clipped(key, 60), OPTIONS.join(", "));
    }
    let [minimum, fan] = OPTIONS.map(|key| {
        let Some(value) = options.get(key).filter(|it| !it.is_null()) else { return Ok(None) };
        match value.as_f64().or_else(|| bem_document::number(value.as_str()?)) {
            Some(number) => Ok(Some(number)),
            None => reject!("{key} must be a number."),
        }
    });
    let (minimum, fan): (Result<_>, Result<_>) = (minimum, fan);
    Ok(Replacement { terminal, minimum: minimum?, fan_w_per_cfm: fan? })
}

/// `own` has the keys that the two tools do not share.
fn outcome(done: &Replaced, terminal: Terminal, key: &str, mut own: Value) -> (String, Value) {
    let mut old: Vec<_> = done.zones.iter().map(|(_, old, _)| old.replace(':', "_")).collect();
    old.sort();
    old.dedup();
    own["old_terminal_type"] = old.join(", ").into();
    own["new_terminal_type"] = terminal.name().into();
    let reply = json!({ key: own, "assumptions": done.assumptions });
    let line = format!("Gave {} zones a {} terminal", done.zones.len(), terminal.name());
    (line, with_effects(&done.taken, reply))
}

/// Replace all terminals of an OSM's air loop.
///
/// A zone that would lose its reheat gets a baseboard.
///
/// Topics: swap, convert VAV boxes, active chilled beams, fan powered, reheat.
#[derive(Deserialize, JsonSchema)]
pub struct ReplaceAirTerminals {
    air_loop_name: String,
    /// VAV_Reheat, VAV_NoReheat, PFP_Electric, PFP_HotWater, CAV, FourPipeBeam or CooledBeam.
    terminal_type: String,
    /// min_airflow_fraction, fan_power_w_per_cfm.
    #[serde(default)]
    terminal_options: Map<String, Value>,
}

crate::register_edit!(ReplaceAirTerminals);

impl Edit for ReplaceAirTerminals {
    const NAME: &str = "replace_air_terminals";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let new = replacement(&self.terminal_type, &self.terminal_options)?;
        let b = &mut Builder::new(model)?;
        let id = find::air_loop(b.model, &self.air_loop_name)?.id;
        let done = new.apply(b, Scope::AirLoop(id))?;
        let zones: Vec<_> = done.zones.iter().map(|(zone, ..)| b.name(*zone)).collect();
        let own = json!({
            "name": b.name(id),
            "terminals_replaced": zones.len(),
            "zones": fitting(&zones, ZONE_BYTES),
        });
        Ok(outcome(&done, new.terminal, "air_loop", own))
    }
}

/// Replace one zone's terminal, as replace_air_terminals does.
///
/// In short: Replace one zone's terminal.
///
/// Topics: swap the VAV box, only, just this room, chilled beam, fan powered.
#[derive(Deserialize, JsonSchema)]
pub struct ReplaceZoneTerminal {
    zone_name: String,
    /// Such as VAV_Reheat.
    terminal_type: String,
    /// min_airflow_fraction, fan_power_w_per_cfm.
    #[serde(default)]
    terminal_options: Map<String, Value>,
}

crate::register_edit!(ReplaceZoneTerminal);

impl Edit for ReplaceZoneTerminal {
    const NAME: &str = "replace_zone_terminal";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;

    fn apply(self, model: &mut Document, _: Tables) -> Changed {
        let new = replacement(&self.terminal_type, &self.terminal_options)?;
        let b = &mut Builder::new(model)?;
        let id = find::zone(b.model, &self.zone_name)?;
        let done = new.apply(b, Scope::Zone(id))?;
        let own = json!({
            "name": b.name(id),
            "air_loop": b.name(done.air_loop),
            "new_terminal_name": done.zones.first().map(|(.., new)| b.name(*new)),
        });
        Ok(outcome(&done, new.terminal, "zone", own))
    }
}
