//! A made-up building, so that the tools can be tried without data.

use std::f64::consts::{PI, TAU};

use bem_document::rounded;
use jiff::civil::date;

use crate::building::{Battery, Building, FlexibleLoad, Kind, Meter};
use crate::clock::{DAY, HOUR, Period};
use crate::error::Result;
use crate::series::Reading;
use crate::store::{Store, week_of};

pub const DEMO: &str = "demo-building";
const STEP: i64 = 900;
/// Eight weeks from a Monday, and the Monday on which something is left running at night.
const DAYS: i64 = 57;
const SEED: u64 = 2026;

pub fn fill(store: &Store) -> Result<()> {
    let building = building();
    store.put(&building)?;
    let import = store.begin_import("synthetic")?;
    let first = Period::day(&building.zone()?, date(2026, 1, 5)).start;
    let mut noise = Noise(SEED);
    let days: Vec<_> =
        (0..DAYS).map(|_| (2.0 * noise.next(), 0.85 + 0.15 * noise.next())).collect();
    for meter in &building.meters {
        let reading = |since: i64| {
            let (day, hour) = (since / DAY, (since % DAY) as f64 / HOUR as f64);
            let (warmer, clearness) = days[day as usize];
            let outdoors = 19.0 + warmer + 6.0 * ((hour - 9.0) / 24.0 * TAU).sin();
            let is_open = day % 7 < 5 && (8.0..18.0).contains(&hour);
            let either = |open: f64, closed: f64| if is_open { open } else { closed };
            let kw = match meter.circuit.as_str() {
                "lighting" => either(6.0, 0.8),
                "hvac" => either(8.0 + 0.9 * (outdoors - 18.0).max(0.0), 1.0),
                "critical" => 2.0,
                "pump" => either(1.5, 0.3),
                "equipment" => either(7.0, 1.2),
                _ => 12.0 * clearness * ((hour - 6.0) / 12.0 * PI).sin().max(0.0),
            };
            let is_left_on =
                meter.circuit == "equipment" && day == DAYS - 1 && (2.0..2.5).contains(&hour);
            let kw = kw * (1.0 + 0.05 * noise.next()) + if is_left_on { 3.2 } else { 0.0 };
            let value = if meter.kind == Kind::Temperature { outdoors } else { kw / 4.0 };
            let start = first + since;
            Reading { start, end: start + STEP, value: rounded(value, 4) }
        };
        let readings: Vec<_> = (0..DAYS * DAY).step_by(STEP as usize).map(reading).collect();
        for week in readings.chunk_by(|a, b| week_of(a.start) == week_of(b.start)) {
            store.add(&building, meter, import, week)?;
        }
    }
    Ok(())
}

fn building() -> Building {
    let meter = |circuit: &str, kind| Meter {
        circuit: circuit.into(),
        kind,
        critical: circuit == "critical",
        ..Meter::default()
    };
    let consumers = ["lighting", "hvac", "critical", "pump", "equipment"];
    let others = [meter("solar", Kind::Generation), meter("outdoor", Kind::Temperature)];
    let load =
        |id: &str, power_kw, duration_minutes, window: [u32; 2], usual_hour: u32| FlexibleLoad {
            id: id.into(),
            power_kw,
            duration_minutes,
            earliest_start_minute: window[0] * 60,
            latest_end_minute: window[1] * 60,
            usual_start_minute: usual_hour * 60,
            metered: false,
        };
    Building {
        id: DEMO.into(),
        name: "Demonstration building (synthetic)".into(),
        timezone: "America/Guatemala".into(),
        max_demand_kw: Some(45.0),
        critical_fraction: None,
        meters: consumers
            .map(|it| meter(it, Kind::Consumption))
            .into_iter()
            .chain(others)
            .collect(),
        flexible_loads: vec![
            load("tank-pump", 4.0, 90, [8, 18], 8),
            load("water-heater", 3.0, 60, [0, 24], 13),
        ],
        battery: Some(Battery {
            capacity_kwh: 10.0,
            max_charge_kw: 5.0,
            max_discharge_kw: 5.0,
            charge_efficiency: 0.95,
            discharge_efficiency: 0.95,
            reserve_fraction: 0.2,
            initial_soc_fraction: 1.0,
        }),
    }
}

/// A congruential generator, as a library's seeded one may change between its versions.
struct Noise(u64);

impl Noise {
    /// From -1 to 1.
    fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }
}
