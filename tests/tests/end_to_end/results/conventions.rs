//! Where the engine's files mean something other than they seem to.

use crate::fixtures::*;

/// The box's lights.
const JOULES_AN_HOUR: f64 = 3.6e6;

#[test]
fn a_variable_that_follows_a_schedule_is_not_taken_for_the_whole_day() {
    let site = Site::embedded();
    let mut client = site.client();
    let more = "Schedule:Compact, Mornings, , Through: 12/31, For: AllDays, Until: 6:00, 1, Until: 24:00, 0;
        Output:Variable, *, Lights Electricity Energy, Hourly, Mornings;
        Output:Variable, *, Lights Electricity Energy, Hourly;
        Output:Variable, *, Lights Electricity Rate, Daily, Mornings;";
    client.simulate(model(&site, "box.idf", box_with("1, 1, , 12, 31", "1, 1, , 1, 2") + more));
    let sum = |name| json!({ "variable_name": name, "statistic": "sum" });
    let energy = client.ok("query_timeseries", sum("Lights Electricity Energy"));
    assert_eq!(energy["data"][0]["value"], 48.0 * JOULES_AN_HOUR);

    let rate = client.ok("query_timeseries", json!({ "variable_name": "Lights Electricity Rate" }));
    assert_mentions(&rate["notes"], &["only while the schedule MORNINGS is on"]);
    let refusal = client.refused("query_timeseries", sum("Lights Electricity Rate"));
    assert_mentions(refusal, &["MORNINGS", "add_output_variable"]);
}

#[test]
fn a_run_of_two_years_has_every_month_and_says_that_its_tables_are_of_the_last() {
    let site = Site::embedded();
    let mut client = site.client();
    let text = box_with("1, 1, , 12, 31, , Sunday", "1, 1, 2020, 12, 31, 2021")
        + "Output:Meter, Electricity:Facility, Monthly;";
    let run = client.simulate(model(&site, "box.idf", text));
    let months = client.ok("query_timeseries", json!({ "variable_name": "Electricity:Facility" }));
    assert_eq!(months["total_points"], 24);
    assert_eq!(months["data"][13]["timestamp"], "2021-03-01T00:00:00");

    assert_eq!(lighting(&mut client, &run), LIGHTING_GJ);
    let summary = client.about("extract_summary_metrics", &run);
    assert_mentions(&summary["simulated"]["description"], &["the last year"]);
    assert_mentions(&summary["warnings"], &["730 days", "last 365"]);
}

#[test]
fn an_hour_that_is_too_cold_here_and_too_warm_there_is_one_unmet_hour() {
    let site = Site::embedded();
    let mut client = site.client();
    // For eight days the room never reaches 60 °C, and a second one never gets down to -40 °C.
    let weak = "80, 13, , , LimitCapacity, , 10, LimitCapacity, , 10;";
    let text = box_with("Ideal, , Supply;", &format!("Ideal, , Supply, , , {weak}"))
        .replace("1, 1, , 12, 31", "7, 1, , 7, 8")
        .replace("Heating, , 20", "Heating, , 60")
        .replace("Cooling, , 25", "Cooling, , 70")
        + &format!(
            "Zone, Store; Floor:Adiabatic, Deck, Shell, Store, , 90, 180, 20, 0, 0, 10, 10;
            Roof, Lid, Shell, Store, , 180, 0, 20, 0, 3, 10, 10;
            Schedule:Constant, Lowest, , -50; Schedule:Constant, Highest, , -40;
            ThermostatSetpoint:DualSetpoint, Frozen, Lowest, Highest;
            ZoneControl:Thermostat, Dial, Store, Dual, ThermostatSetpoint:DualSetpoint, Frozen;
            ZoneHVAC:EquipmentConnections, Store, Units, Inlet, , Store Air, Outlet;
            ZoneHVAC:EquipmentList, Units, SequentialLoad, ZoneHVAC:IdealLoadsAirSystem, Cooler, 1, 1;
            ZoneHVAC:IdealLoadsAirSystem, Cooler, , Inlet, , , {weak}
            ZoneList, Both, Room, Store; Schedule:Constant, Activity, , 100;
            People, Staff, Both, Always, People, 1, , , 0.3, , Activity;"
        );
    let run = client.simulate(model(&site, "box.idf", text));
    let summary = client.about("extract_summary_metrics", &run);
    let metrics = &summary["metrics"];
    assert_eq!([&metrics["unmet_hours_heating"], &metrics["unmet_hours_cooling"]], [192.0, 192.0]);
    assert_eq!(metrics["unmet_hours"], 192.0);
    assert_eq!(summary["rating"], "sound", "{summary:#}");
}

#[test]
fn a_door_counts_as_often_as_it_was_simulated() {
    let site = Site::embedded();
    let mut client = site.client();
    // Three doors of 2 m2 in a wall of 30 m2, in each of two rooms.
    let text = box_with("Room, 0, 0, 0, 0, 1, 1;", "Room, 0, 0, 0, 0, 1, 2;")
        .replace("1, 1, , 12, 31", "1, 1, , 1, 1")
        + "FenestrationSurface:Detailed, Gate, Door, Shell, South, , , , 3, 4, 1,0,2, 1,0,0, 2,0,0, 2,0,2;";
    let run = client.simulate(model(&site, "box.idf", text));
    let envelope = client.about("extract_envelope_summary", &run);
    assert_eq!(envelope["doors"][0]["gross_area"], 12.0);
    assert_eq!(envelope["opaque_exterior"][0]["net_area"], 48.0);
}
