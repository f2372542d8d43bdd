//! The building as the engine understood it.

use bem_results::units::{System, shown, tidy};
use bem_results::{ConstructionTotal, Envelope, EnvelopeTables, Sql, Zone};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Units;
use super::listing::{REPLY_BYTES, Records, Window};
use crate::call::Call;
use crate::failure::Result;
use crate::tools::{Effect, Group, Tool};
use crate::words::merged;

const CONSTRUCTIONS_SHOWN: usize = 30;

/// Get a run's exterior surfaces, windows and doors with U-factors and areas, and totals by
/// construction.
///
/// In short: Get a run's walls, roofs, windows and doors with U-factors and areas.
///
/// Topics: envelope results, U-values as simulated, reported fenestration, SHGC, opaque.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractEnvelopeSummary {
    /// Else the last.
    run_id: Option<String>,
    #[serde(default)]
    units: Units,
    #[serde(flatten)]
    window: Window,
}

crate::register_tool!(ExtractEnvelopeSummary);

impl Tool for ExtractEnvelopeSummary {
    const NAME: &str = "extract_envelope_summary";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let window = self.window;
        call.read_run(self.run_id, move |_, sql, _| envelope(sql, self.units.system(), window))
            .await
    }
}

fn envelope(sql: &Sql, system: System, window: Window) -> Result<Value> {
    let (tables, mut records) = (EnvelopeTables::read(sql)?, Records::new(system));
    let totals = Envelope::of(&tables).by_construction();
    let totals = totals.iter().take(CONSTRUCTIONS_SHOWN).map(|total| construction(total, system));
    let (mut reply, mut lengths) =
        (json!({ "by_construction": totals.collect::<Value>() }), Vec::new());
    for (key, table, bytes) in [
        ("opaque_exterior", &tables.opaque, REPLY_BYTES * 2 / 5),
        ("fenestration", &tables.fenestration, REPLY_BYTES * 2 / 5),
        ("doors", &tables.doors, REPLY_BYTES / 10),
    ] {
        let rows: Vec<_> = table.objects().collect();
        let listed = window.of(rows.len(), bytes, &mut |place| records.record("name", rows[place]));
        lengths.push((key, rows.len(), listed.len()));
        reply[key] = listed.into();
    }
    let of_totals =
        json!({ "area": shown("m2", system).unit, "u_factor": shown("W/m2-K", system).unit });
    let about = json!({
        "units": merged(records.units(), of_totals),
        "basis": "Gross, net and multiplied areas include zone multipliers.",
        "source": "EnvelopeSummary",
    });
    Ok(merged(merged(reply, about), window.rest(&lengths)))
}

fn construction(total: &ConstructionTotal, system: System) -> Value {
    json!({
        "construction": total.construction,
        "kind": total.kind,
        "count": total.count,
        "area": tidy(shown("m2", system).apply(total.area_m2)),
        "u_factor": total.u_factor.map(|u_factor| tidy(shown("W/m2-K", system).apply(u_factor))),
        "shgc": total.shgc.map(tidy),
    })
}

/// Get each zone's area, volume, multiplier, glazing and internal loads, as a run simulated them.
///
/// In short: Get each zone's area, volume, glazing and loads, as a run simulated them.
///
/// Topics: zone by zone results table, conditioned, room by room, lighting density, occupancy.
#[derive(Deserialize, JsonSchema)]
pub struct ExtractZoneSummary {
    /// Else the last.
    run_id: Option<String>,
    #[serde(default)]
    units: Units,
    #[serde(flatten)]
    window: Window,
}

crate::register_tool!(ExtractZoneSummary);

impl Tool for ExtractZoneSummary {
    const NAME: &str = "extract_zone_summary";
    const GROUP: Group = Group::Results;
    const EFFECT: Effect = Effect::Reads;
    const ERROR_IS_CODE: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let window = self.window;
        call.read_run(self.run_id, move |_, sql, _| zones(sql, self.units.system(), window)).await
    }
}

fn zones(sql: &Sql, system: System, window: Window) -> Result<Value> {
    let (table, mut records) = (Zone::table(sql)?, Records::new(system));
    let rows: Vec<_> = table.objects().collect();
    let zones =
        window.of(rows.len(), REPLY_BYTES, &mut |place| records.record("zone", rows[place]));
    let rest = window.rest(&[("zones", rows.len(), zones.len())]);
    let totals = ["Total", "Conditioned Total"]
        .map(|name| table.row(name).map(|row| records.record("name", row)));
    let reply = json!({
        "zones": zones,
        "totals": totals,
        "units": records.units(),
        "basis": "A zone's figures are without its multiplier; the totals include it.",
        "source": "InputVerificationandResultsSummary / Zone Summary",
    });
    Ok(merged(reply, rest))
}
