//! Where a run is cut, and which models are not. The end-to-end tests stitch real results.

use std::sync::Arc;

use bem_document::{Document, Format, Schema};
use bem_split::{Calendar, Date, MAX_SLICES, OVERLAP_DAYS, Plan, Split};
use bem_weather::{Epw, Location, MonthDay};
use proptest::prelude::*;

const YEAR: &str = "RunPeriod, Year, 1, 1, , 12, 31;";

fn calendar(first: usize, days: usize, shading_days: usize) -> Calendar {
    let all = (1..=12).flat_map(|month| (1..=31).map(move |day| Date { month, day }));
    let real = all.filter(|it| MonthDay::new(it.month, it.day).is_some());
    let dates = real.skip(first).take(days).collect();
    Calendar { dates, shading_days, is_southern: false, design_days: 2 }
}

fn longest(plan: &Plan) -> usize {
    plan.slices.iter().map(|slice| slice.end - slice.start).max().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_day_has_one_owner_and_each_slice_starts_with_the_shading(
        first in 0..200usize,
        days in 1..=366usize,
        shading_days in prop_oneof![1..8usize, 8..70usize],
        most in 0..40usize,
        lengthened in prop::collection::vec(1..40usize, 0..12),
    ) {
        let calendar = calendar(first, days, shading_days);
        let (days, mut plan) = (calendar.dates.len(), Plan::balanced(&calendar, most));
        let count = plan.slices.len();
        prop_assert!((1..=most.clamp(1, MAX_SLICES)).contains(&count));
        prop_assert!((1..count).all(|slice| (OVERLAP_DAYS..=14).contains(&plan.overlap(slice).len())));
        // An even share, a step of the grid, and what the seasons and the first slice's work shift.
        let share = (days + 20) as f64 / most.clamp(1, MAX_SLICES) as f64;
        prop_assert!(longest(&plan) as f64 <= 1.3 * (share + shading_days as f64 + 25.0), "{plan:?}");

        for slice in lengthened.into_iter().filter(|&slice| slice < count) {
            let before = plan.overlap(slice).len();
            prop_assert_eq!(plan.lengthen_overlap(slice), plan.overlap(slice).len() > before);
        }
        prop_assert!((0..count).flat_map(|slice| plan.own_days(slice)).eq(0..days));
        for (number, slice) in plan.slices.iter().enumerate() {
            prop_assert_eq!(slice.start % shading_days, 0);
            prop_assert!(!plan.own_days(number).is_empty());
            prop_assert!(number == 0 || plan.overlap(number).len() >= OVERLAP_DAYS);
        }
    }
}

#[test]
fn slots_that_would_not_shorten_the_longest_slice_are_left_free() {
    let monthly = Calendar { design_days: 0, ..calendar(0, 365, 30) };
    let plan = Plan::balanced(&monthly, 32);
    assert_eq!((plan.slices.len(), longest(&plan)), (12, 35));
    assert_eq!(longest(&Plan::balanced(&monthly, 8)), 65);
    assert!(longest(&Plan::balanced(&Calendar { shading_days: 1, ..monthly }, 8)) <= 54);
}

#[test]
fn a_slice_with_time_to_spare_goes_further_into_the_next() {
    let plan = Plan::balanced(&Calendar { design_days: 0, ..calendar(0, 365, 30) }, 8);
    let overlaps = Vec::from_iter((1..8).map(|slice| plan.overlap(slice).len()));
    // The four short slices are in summer, where days cost most.
    assert_eq!(overlaps, [4, 4, 14, 14, 14, 14, 4]);
    assert_eq!(plan.slices[plan.lightest].end - plan.slices[plan.lightest].start, 44);
}

fn split(text: &str, leap_year: Option<u16>) -> Result<Split, String> {
    let object = |name: &str, fields: &str| {
        let fields: Vec<_> = fields.split(',').map(|it| format!("A1, \\field {it}\n")).collect();
        format!("{name},\n{}A1;\n", fields.concat())
    };
    let idd = [
        object(
            "RunPeriod",
            "Name,Begin Month,Begin Day of Month,Begin Year,End Month,End Day of Month,End Year",
        ),
        object("WaterHeater:Mixed", "Name,Tank Volume"),
        object("EnergyManagementSystem:TrendVariable", "Name,Of,Number of Timesteps to be Logged"),
    ];
    let schema = Arc::new(Schema::from_idd(&idd.concat()).unwrap());
    let model = Document::parse(text.into(), Format::Idf, schema).unwrap();
    let weather = Epw {
        location: Location::default(),
        records_per_hour: 1,
        first_day: MonthDay::NEW_YEAR,
        days: 365 + u32::from(leap_year.is_some()),
        leap_year,
        gaps: Default::default(),
        bytes: Vec::new(),
    };
    Split::of(&model, Some(&weather), 4).map_err(|obstacle| obstacle.to_string())
}

#[track_caller]
fn check(text: &str, obstacle: Option<&str>) {
    match (split(text, None), obstacle) {
        (Ok(_), None) => {}
        (Err(found), Some(expected)) if found.contains(expected) => {}
        (found, _) => panic!("{text} gave {:?}, not {obstacle:?}", found.err()),
    }
}

#[test]
fn a_run_is_cut_only_within_one_period_of_one_year() {
    for (text, obstacle) in [
        (YEAR, None),
        ("RunPeriod, Summer, 6, 1, , 8, 31;", None),
        ("Zone, Room;", Some("no weather")),
        ("RunPeriod, A, 1, 1, , 1, 31; RunPeriod, B, 7, 1, , 7, 31;", Some("2 run periods")),
        ("RunPeriod, Fiscal, 7, 1, , 6, 30;", Some("another year")),
        ("RunPeriod, Two, 1, 1, 2017, 12, 31, 2018;", Some("another year")),
        ("RunPeriod, Leap, 1, 1, 2020, 12, 31;", Some("its weather has none")),
        ("RunPeriod, Short, 1, 1, , 1, 21;", Some("21 days are too few")),
    ] {
        check(text, obstacle);
    }
    let days = |text| split(text, Some(2012)).unwrap().calendar.dates.len();
    assert_eq!([days("RunPeriod, Leap, 1, 1, 2012, 12, 31;"), days(YEAR)], [366, 365]);
}

#[test]
fn the_ground_and_seasonal_stores_remember_too_long() {
    for (objects, obstacle) in [
        ("GroundHeatExchanger:System, Field;", Some("GroundHeatExchanger:System")),
        ("Foundation:Kiva, Slab;", Some("in the ground")),
        ("Site:GroundDomain:Basement, Cellar;", Some("in the ground")),
        ("Site:GroundTemperature:BuildingSurface, 18;", None),
        ("WaterHeater:Mixed, Tank, 3;", None),
        ("WaterHeater:Mixed, Pit, 20000;", Some("\"Pit\" is large enough to be a seasonal store")),
        ("PythonPlugin:Instance, Control;", Some("cannot be seen")),
        ("EnergyManagementSystem:TrendVariable, Day, x, 144;", None),
        ("EnergyManagementSystem:TrendVariable, Week, x, 1008;", Some("looks back")),
    ] {
        check(&format!("{YEAR} {objects}"), obstacle);
    }
}

#[test]
fn an_ems_variable_that_builds_on_itself_without_end_remembers_too_long() {
    let (never, random) = (Some("accumulates and is never reset"), Some("random"));
    for (lines, obstacle) in [
        ("SET total = total + Outside", never),
        ("set Own = 1 + OWN", never),
        ("IF Outside > 0, SET total = total + 1, ENDIF", never),
        ("SET next = total + 1, SET total = next", never),
        ("SET own = @RandomUniform 0 1", random),
        // The engine refreshes a sensor, and the others start afresh in each call.
        ("SET Outside = Outside * 1.8 + 32", None),
        ("SET own = 0, WHILE own < 3, SET own = own + 1, ENDWHILE", None),
        ("IF Outside > 0, SET own = Outside, SET own = @Min own 1, ENDIF", None),
        ("SET change = Outside - total, SET total = Outside", None),
        // Left to the seams.
        ("IF Hour == 0, SET total = 0, ENDIF, SET total = total + 1", None),
    ] {
        let objects = [
            "GlobalVariable, other, total",
            "Sensor, Outside, Environment, Site Outdoor Air Drybulb Temperature",
            "Program, Start, SET total = 0",
            "ProgramCallingManager, Once, BeginNewEnvironment, Start",
            "ProgramCallingManager, Always, BeginTimestepBeforePredictor, Step",
            &format!("Program, Step, {lines}"),
        ];
        check(
            &(objects.map(|it| format!("EnergyManagementSystem:{it};\n")).concat() + YEAR),
            obstacle,
        );
    }
}
