//! Two runs' energy and water, by end use and fuel.

use bem_results::units::{GALLONS_PER_M3, KBTU_PER_GJ};
use bem_results::{EndUse, Figures, change};
use serde_json::{Value, json};

use crate::words::{merged, rounded};

/// An end use, a fuel, and its amount in each run.
type Line<'a> = (&'a str, &'a str, [f64; 2]);

pub fn by_end_use(baseline: &Figures, retrofit: &Figures) -> Value {
    let runs = [&baseline.end_uses, &retrofit.end_uses];
    let uses = runs.map(|run| &run.uses[..]);
    let totals = runs.map(|run| std::slice::from_ref(&run.total));
    let of_end_use = |(category, fuel, amounts): Line| {
        merged(json!({ "category": category, "fuel": fuel }), pair("", amounts))
    };
    let of_fuel =
        |(_, fuel, amounts): Line| merged(json!({ "fuel": fuel }), pair("_total", amounts));
    let site_energy = |run: &Figures| {
        run.summary.energy.as_ref().map_or(0.0, |energy| energy.total_site_gj * KBTU_PER_GJ)
    };
    json!({
        "end_use_deltas": side_by_side(uses, energy).into_iter().map(of_end_use).collect::<Value>(),
        "fuel_totals": side_by_side(totals, energy).into_iter().map(of_fuel).collect::<Value>(),
        "water_use": side_by_side(uses, water).into_iter().map(of_end_use).collect::<Value>(),
        "energy_grand_total_kBtu": pair("", [baseline, retrofit].map(site_energy)),
    })
}

fn energy(end_use: &EndUse) -> Vec<(&str, f64)> {
    end_use.fuels_gj.iter().take(50).map(|(fuel, gj)| (&**fuel, gj * KBTU_PER_GJ)).collect()
}

fn water(end_use: &EndUse) -> Vec<(&str, f64)> {
    Vec::from_iter(
        (end_use.water_m3 != 0.0).then_some(("Water", end_use.water_m3 * GALLONS_PER_M3)),
    )
}

/// What only one run has is zero in the other.
fn side_by_side<'a>(
    runs: [&'a [EndUse]; 2],
    amounts: fn(&EndUse) -> Vec<(&str, f64)>,
) -> Vec<Line<'a>> {
    let mut lines = Vec::<Line>::new();
    for (run, end_use) in
        (0..).zip(runs).flat_map(|(run, uses)| uses.iter().map(move |one| (run, one)))
    {
        for (fuel, amount) in amounts(end_use) {
            let place = lines
                .iter()
                .position(|line| (line.0, line.1) == (&*end_use.name, fuel))
                .unwrap_or(lines.len());
            if place == lines.len() {
                lines.push((&end_use.name, fuel, [0.0; 2]));
            }
            let both: &mut [f64; 2] = &mut lines[place].2;
            both[run] += amount;
        }
    }
    lines
}

fn pair(suffix: &str, [baseline, retrofit]: [f64; 2]) -> Value {
    let (delta, percent) = change(baseline, retrofit);
    json!({
        format!("baseline{suffix}"): rounded(baseline, 2),
        format!("retrofit{suffix}"): rounded(retrofit, 2),
        "delta": rounded(delta, 2),
        "delta_pct": percent.map(|percent| rounded(percent, 2)),
    })
}
