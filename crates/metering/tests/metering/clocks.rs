//! Local time across daylight saving. In New York in 2026 the clocks change on 8 March and 1 November.

use crate::*;

type Spelling<'a> = &'a dyn Fn(&Reading) -> String;

#[test]
fn the_repeated_hour_is_two_hours_and_the_skipped_one_none() {
    let zone = clock::zone("America/New_York").unwrap();
    let wall = |at| clock::civil(clock::wall_at(&zone, at));
    for (day, hours) in [("2026-03-08", 23), ("2026-11-01", 25)] {
        for seconds in [900, 3600] {
            let expected =
                regular(day, seconds, (0..hours * 3600 / seconds).map(|it| (it % 7) as f64));
            let shapes: [(&str, Spelling); 4] = [
                ("time", &|it| wall(it.start).to_string()),
                ("end", &|it| wall(it.end).to_string()),
                ("start,end", &|it| format!("{},{}", wall(it.start), wall(it.end))),
                ("date,from,to", &|it| {
                    format!("{day},{},{}", wall(it.start).time(), wall(it.end).time())
                }),
            ];
            for (header, times) in shapes {
                let mut rows: Vec<_> =
                    expected.iter().map(|it| format!("{},{}\n", times(it), it.value)).collect();
                for _both_ways in 0..2 {
                    let (desk, file) = (Desk::new(), format!("{header},kWh\n{}", rows.concat()));
                    desk.import(&file, main_meter());
                    assert_same(&desk.readings("main"), &expected, &file);
                    rows.reverse();
                }
            }
        }
    }
}

#[test]
fn a_day_of_mean_power_has_its_own_length() {
    for file in [
        "day,kW\n2026-03-07,1\n2026-03-08,1\n2026-03-09,1",
        "day,kW\n2026-03-07T05:00Z,1\n2026-03-08T05:00Z,1\n2026-03-09T04:00Z,1",
    ] {
        let desk = Desk::new();
        desk.import(file, main_meter());
        assert_eq!(
            desk.readings("main").iter().map(|it| it.value).collect::<Vec<_>>(),
            [24.0, 23.0, 24.0]
        );
    }
}

#[test]
fn a_file_that_does_not_repeat_the_hour_is_pointed_out() {
    let file = "t,kWh\n2026-11-01 00:00,1\n2026-11-01 01:00,1\n2026-11-01 02:00,1";
    let report = Desk::new().import(file, main_meter());
    assert_eq!(report.meters[0].completeness_pct, 75.0);
    assert!(report.notes.iter().any(|note| note.contains("only once")));
}

#[test]
fn numbered_hours_are_counted_or_follow_the_clock() {
    let listed = |parts: &[std::ops::RangeInclusive<u32>]| -> Vec<u32> {
        parts.iter().cloned().flatten().collect()
    };
    // The numbers of the short day and of the long one, each in the order of time.
    for (spring, autumn) in [
        (listed(&[1..=23]), listed(&[1..=25])),
        (listed(&[0..=22]), listed(&[0..=24])),
        (listed(&[1..=2, 4..=24]), listed(&[1..=2, 2..=24])),
        (listed(&[1..=1, 3..=24]), listed(&[1..=1, 1..=24])),
        (listed(&[1..=2, 4..=24]), listed(&[1..=2, 25..=25, 3..=24])),
        (listed(&[0..=1, 3..=23]), listed(&[0..=1, 1..=23])),
    ] {
        let usual: Vec<_> = (spring[0]..).take(24).collect();
        for days in [
            [("2026-03-07", &usual), ("2026-03-08", &spring), ("2026-03-09", &usual)],
            [("2026-10-31", &usual), ("2026-11-01", &autumn), ("2026-11-02", &usual)],
        ] {
            let hours: Vec<_> =
                days.iter().flat_map(|(day, all)| all.iter().map(move |it| (day, it))).collect();
            let expected = regular(days[0].0, 3600, (0..hours.len()).map(|it| (1 + it % 7) as f64));
            let row = |((day, hour), it): (_, &Reading)| format!("{day},{hour},{}\n", it.value);
            let mut rows: Vec<_> = hours.into_iter().zip(&expected).map(row).collect();
            for _both_ways in 0..2 {
                let (desk, file) = (Desk::new(), format!("Date,Hour,kWh\n{}", rows.concat()));
                desk.import(&file, main_meter());
                assert_same(&desk.readings("main"), &expected, &file);
                rows.reverse();
            }
        }
    }
}

#[test]
fn a_column_for_the_25th_hour_counts_on_the_long_day_alone() {
    let cells = |count: u32| (1..=count).map(|it| format!(",{it}")).collect::<String>();
    let header: String = (1..=25).map(|hour| format!(",{hour}:00")).collect();
    let file = format!("Date{header}\n2026-10-31{},0\n2026-11-01{}\n", cells(24), cells(25));
    let (desk, options) = (Desk::new(), json!({ "meter_id": "main", "unit": "kWh" }));
    desk.import(&file, options.clone());
    let expected = regular("2026-10-31", 3600, (1..=24).chain(1..=25).map(f64::from));
    assert_same(&desk.readings("main"), &expected, &file);

    let report = Desk::new().try_import(file.replace("11-01", "11-02"), options).unwrap();
    assert_eq!((report.inserted, report.invalid_row_count), (48, 1));
}

#[test]
fn ends_of_hours_in_standard_time_are_not_taken_for_the_clock() {
    let rows: String =
        (1..=24).map(|hour| format!("2026-03-08,{hour},{}\n", 1 + hour % 3)).collect();
    let (desk, file) = (Desk::new(), format!("Date,Hour,kWh\n{rows}"));
    assert_refused(desk.try_import(&file, main_meter()), "keeps standard time");
    let options = json!({ "meter_id": "main", "timezone": "-05:00" });
    assert_eq!(desk.import(&file, options).inserted, 24);
}
