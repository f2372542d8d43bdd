//! Replaces air terminals.

use bem_hvac::find;
use bem_hvac::terminals::{Replaced, Replacement, Scope, Terminal};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::edits::{build, with_effects};
use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::tools::{Effect, Group, Tool};
use crate::words::{clipped, fitting};

const ZONE_BYTES: usize = 5000;
const OPTIONS: [&str; 2] = ["min_airflow_fraction", "fan_power_w_per_cfm"];

fn replacement(kind: &str, options: &Map<String, Value>) -> Result<Replacement> {
    let terminal = Terminal::parse(kind)?;
    if let Some(key) = options.keys().find(|key| !OPTIONS.contains(&key.as_str())) {
        refuse!("terminal_options has no {:?}. Valid: {}.", clipped(key, 60), OPTIONS.join(", "));
    }
    let [minimum, fan] = OPTIONS.map(|key| {
        let Some(value) = options.get(key).filter(|it| !it.is_null()) else { return Ok(None) };
        match value.as_f64().or_else(|| bem_document::number(value.as_str()?)) {
            Some(number) => Ok(Some(number)),
            None => refuse!("{key} must be a number."),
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

/// Replace all terminals of an OSM's air loop. A zone that would lose its reheat gets a baseboard.
#[derive(Deserialize, JsonSchema)]
pub struct ReplaceAirTerminals {
    /// The loop.
    air_loop_name: String,
    /// VAV_Reheat, VAV_NoReheat, PFP_Electric, PFP_HotWater, CAV, FourPipeBeam or CooledBeam.
    terminal_type: String,
    /// min_airflow_fraction, fan_power_w_per_cfm.
    #[serde(default)]
    terminal_options: Map<String, Value>,
}

impl Tool for ReplaceAirTerminals {
    const NAME: &str = "replace_air_terminals";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let new = replacement(&self.terminal_type, &self.terminal_options)?;
        build(call, move |b| {
            let id = find::air_loop(b.model, &self.air_loop_name)?.id;
            let done = new.apply(b, Scope::AirLoop(id))?;
            let zones: Vec<_> = done.zones.iter().map(|(zone, ..)| b.name(*zone)).collect();
            let own = json!({
                "name": b.name(id),
                "terminals_replaced": zones.len(),
                "zones": fitting(&zones, ZONE_BYTES),
            });
            Ok(outcome(&done, new.terminal, "air_loop", own))
        })
        .await
    }
}

/// Replace one zone's terminal, as replace_air_terminals does.
#[derive(Deserialize, JsonSchema)]
pub struct ReplaceZoneTerminal {
    /// The zone.
    zone_name: String,
    /// Such as VAV_Reheat.
    terminal_type: String,
    /// min_airflow_fraction, fan_power_w_per_cfm.
    #[serde(default)]
    terminal_options: Map<String, Value>,
}

impl Tool for ReplaceZoneTerminal {
    const NAME: &str = "replace_zone_terminal";
    const GROUP: Group = Group::Hvac;
    const EFFECT: Effect = Effect::Destroys;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let new = replacement(&self.terminal_type, &self.terminal_options)?;
        build(call, move |b| {
            let id = find::zone(b.model, &self.zone_name)?;
            let done = new.apply(b, Scope::Zone(id))?;
            let own = json!({
                "name": b.name(id),
                "air_loop": b.name(done.air_loop),
                "new_terminal_name": done.zones.first().map(|(.., new)| b.name(*new)),
            });
            Ok(outcome(&done, new.terminal, "zone", own))
        })
        .await
    }
}
