//! What does not split well gets a longer overlap, or an exact run.

use super::*;

/// An EMS variable `total`, and a program that is called at each step.
fn with_program(lines: &str) -> String {
    format!(
        "{}EnergyManagementSystem:GlobalVariable, total;
        EnergyManagementSystem:Program, Start, SET total = 0;
        EnergyManagementSystem:ProgramCallingManager, Once, BeginNewEnvironment, Start;
        EnergyManagementSystem:Program, Count, {lines};
        EnergyManagementSystem:ProgramCallingManager, Always, BeginTimestepBeforePredictor, Count;",
        light_box()
    )
}

/// The fast run, which must have fallen back for a reason with these words.
#[track_caller]
fn exact_because(text: &str, words: &[&str]) -> Value {
    let site = Site::embedded();
    let (mut client, arguments) = (site.client(), model(&site, "box.idf", text));
    let run = client.simulate(in_slices(&arguments, 4));
    assert_mentions(&run["fast_mode"]["ran_exactly_because"], words);
    assert_mentions(&run["notes"], &["the run is exact, because"]);
    assert!(run_file(&run, "run/eplustbl.htm").exists());
    // It is the exact result, so it may answer for one.
    let exact = client.simulate(arguments);
    assert_eq!(exact["provenance"]["cached_from"], run["run_id"]);
    assert!(exact["fast_mode"].is_null());
    run
}

fn rounds(run: &Value) -> usize {
    list(&run["fast_mode"]["rounds"]).len()
}

#[test]
fn a_heavy_building_gets_longer_overlaps_and_is_then_within_its_estimate() {
    let site = Site::embedded();
    let mut client = site.client();
    let [fast, exact] = both(&mut client, &model(&site, "box.idf", box_of(0.12)), 8);
    assert_stitched(&fast, 8);
    assert!(rounds(&fast) == 2 && list(&fast["fast_mode"]["overlap_days"]).contains(&json!(14)));
    assert_mentions(&client.about("get_run_logs", &fast)["text"], &["Lengthening the overlap"]);
    let [ours, theirs] = [&fast, &exact].map(|run| {
        client.ok("extract_end_use_breakdown", of(run, json!({ "units": "SI" })))["totals"].take()
    });
    for fuel in ["District Cooling", "District Heating Water"] {
        let percent = number(&fast["fast_mode"]["estimated_error"]["energy_percent"][fuel]);
        assert!(percent <= 0.3);
        assert_near(
            &ours[fuel],
            number(&theirs[fuel]),
            number(&theirs[fuel]) * percent / 100.0 + 0.011,
        );
    }
}

#[test]
fn the_seams_catch_a_building_that_remembers_for_months() {
    let bunker = box_of(0.6)
        .replace("Heating, , 20", "Heating, , 10")
        .replace("Cooling, , 25", "Cooling, , 45");
    let run = exact_because(&bunker, &["slices disagree", "after 14 days of overlap"]);
    assert_eq!(rounds(&run), 3);
}

#[test]
fn an_ems_total_that_is_never_reset_is_not_even_tried() {
    let run = exact_because(&with_program("SET total = total + 1"), &["EMS variable TOTAL"]);
    assert_eq!(rounds(&run), 1);
}

#[test]
fn an_ems_total_splits_if_it_is_reset_within_the_overlap() {
    let reset =
        |when| with_program(&format!("IF {when}, SET total = 0, ENDIF, SET total = total + 1"));
    exact_because(&reset("DayOfYear == 1"), &["slices disagree", "EMS variable TOTAL"]);
    let site = Site::embedded();
    let daily = in_slices(&model(&site, "box.idf", reset("Hour == 0")), 2);
    assert_stitched(&site.client().simulate(daily), 2);
}

#[test]
fn the_seams_catch_an_ems_flag_that_is_set_in_spring_and_read_in_autumn() {
    let lines = "IF Month == 3, SET total = 1, ENDIF, IF Month > 9, SET seen = total, ENDIF";
    exact_because(&with_program(lines), &["slices disagree", "EMS variable TOTAL"]);
}

#[test]
fn an_actuator_that_is_set_only_at_times_runs_exactly() {
    let actuator =
        "EnergyManagementSystem:Actuator, dimmer, Lighting, Schedule:Constant, Schedule Value;";
    let latch = with_program("IF Month == 3, SET dimmer = 0, ENDIF");
    exact_because(&(latch + actuator), &["dimmer", "only at times"]);

    let site = Site::embedded();
    let always = with_program(
        "IF Month == 3, SET dimmer = 0, ELSEIF Hour > 9, SET dimmer = 1, ELSE, SET dimmer = NULL, ENDIF",
    );
    let run = site.client().simulate(in_slices(&model(&site, "box.idf", always + actuator), 2));
    assert_eq!(run["fast_mode"]["slices"], 2, "{run:#}");
}
