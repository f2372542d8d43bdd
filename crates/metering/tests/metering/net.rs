//! Buildings that make electricity.

use bem_metering::Kind;
use bem_metering::comparison::{self, Choice};
use bem_metering::summary::Summary;

use crate::*;

const NET: &str =
    "t,kWh\n2026-06-01 10:00,2\n2026-06-01 11:00,-1\n2026-06-01 12:00,-3\n2026-06-01 13:00,0.5";

fn set_net(desk: &Desk, net: bool) -> Result<()> {
    desk.register(json!({ "meters": [{ "circuit": "main", "net": net }] })).map(drop)
}

fn values(readings: &[Reading]) -> Vec<f64> {
    readings.iter().map(|it| it.value).collect()
}

#[test]
fn negative_values_are_asked_about_unless_they_are_one_mark_for_faults() {
    let desk = Desk::new();
    assert_refused(desk.try_import(NET, main_meter()), r#""net": true"#);
    assert_eq!(desk.readings("main"), []);
    let marked = desk.try_import(NET.replace("-3", "-1"), main_meter()).unwrap();
    assert_eq!((marked.inserted, marked.invalid_row_count), (2, 2));
    set_net(&desk, false).unwrap();
    assert_eq!(desk.try_import(NET, main_meter()).unwrap().invalid_row_count, 2);
    set_net(&desk, true).unwrap();
    assert_eq!(desk.import(NET, main_meter()).inserted, 2);
    assert_refused(set_net(&desk, false), "must stay net");
}

#[test]
fn a_net_meter_is_read_as_consumption_and_export() {
    let desk = Desk::new();
    set_net(&desk, true).unwrap();
    desk.import(NET, main_meter());
    desk.import(
        "t,pv kWh\n2026-06-01 10:00,1\n2026-06-01 11:00,4\n2026-06-01 12:00,5\n2026-06-01 13:00,1",
        json!({}),
    );
    let source = desk.source();
    let period = source.extent().unwrap();
    let summary = Summary::of(&source, period).unwrap();
    let totals = [Kind::Consumption, Kind::Export, Kind::Generation].map(|it| summary.kwh(it));
    assert_eq!(totals, [2.5, 4.0, 11.0]);
    assert_eq!(source.profile(period, 3600).unwrap().demand_kwh, [3.0, 3.0, 2.0, 1.5]);

    let measured = |run_meter| {
        let choice = Choice { run_meter, ..Choice::default() };
        let channel = comparison::channels(&source.building, choice, true).unwrap().remove(0);
        (values(&channel.measured(&source, period).unwrap()), channel.run_meter)
    };
    assert_eq!(measured(None), (vec![2.0, -1.0, -3.0, 0.5], "ElectricityNet:Facility".into()));
    assert_eq!(measured(Some("ElectricityPurchased:Facility")).0, [2.0, 0.0, 0.0, 0.5]);

    // With no meter on the array, its surplus is still there to be stored.
    desk.register(json!({ "meters": [{ "circuit": "pv", "submeter": true }] })).unwrap();
    assert_eq!(desk.source().profile(period, 3600).unwrap().solar_kwh, [0.0, 1.0, 3.0, 0.0]);
}

#[test]
fn an_inverters_standby_is_a_reading_and_a_fault_mark_is_not() {
    let desk = Desk::new();
    let file = "t,pv kWh\n2026-06-01 04:00,-0.01\n2026-06-01 05:00,-999\n2026-06-01 06:00,3";
    let report = desk.try_import(file, json!({})).unwrap();
    assert_eq!((report.invalid_row_count, report.invalid_rows[0].line), (1, 3));
    assert_eq!(values(&desk.readings("pv")), [-0.01, 3.0]);
}

#[test]
fn a_critical_main_meter_does_not_count_solar_twice() {
    let desk = Desk::new();
    let meters =
        json!([{ "circuit": "main", "critical": true }, { "circuit": "out", "kind": "export" }]);
    desk.register(json!({ "meters": meters })).unwrap();
    desk.import(
        "t,main kWh,pv kWh,out kWh\n2026-06-01 10:00,2,3,0\n2026-06-01 11:00,0,6,1",
        json!({}),
    );
    let source = desk.source();
    let profile = source.profile(source.extent().unwrap(), 3600).unwrap();
    assert_eq!(profile.critical_kwh, Some(vec![5.0, 5.0]));
}

#[test]
fn negatives_may_be_written_as_accountants_do() {
    let file = |separator: &str, [one, other]: [&str; 2]| {
        NET.replace(',', separator).replace("-1", one).replace("-3", other).replace("0.5", "7")
    };
    for file in [
        file(",", ["(120)", "\"(1,234.50)\""]),
        file(";", ["( 120 )", "(1.234,5)"]),
        file(";", ["(120) kWh", "(1234.5 kWh)"]),
        file(";", ["120-", "1.234,5- kWh"]),
    ] {
        let desk = Desk::new();
        assert_refused(desk.try_import(&file, main_meter()), r#""net": true"#);
        set_net(&desk, true).unwrap();
        desk.import(&file, main_meter());
        assert_eq!(values(&desk.readings("main")), [2.0, -120.0, -1234.5, 7.0], "{file}");
    }
    let desk = Desk::new();
    set_net(&desk, true).unwrap();
    for doubtful in [["(120", "120)"], ["(-120)", "-120-"]] {
        assert_eq!(
            desk.try_import(file(";", doubtful), main_meter()).unwrap().invalid_row_count,
            2
        );
    }
}
