use bem_weather::{Epw, MonthDay};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Weather from 20 February to 5 March.
fn sample(leap: bool, per_hour: u32) -> String {
    let mut epw = format!(
        "LOCATION,Testville,,,made up,0,41.5,-87.5,-6,200\nDESIGN CONDITIONS,0\nTYPICAL/EXTREME PERIODS,0\n\
         GROUND TEMPERATURES,0\nHOLIDAYS/DAYLIGHT SAVINGS,{},0,0,0\nCOMMENTS 1,\nCOMMENTS 2,\n\
         DATA PERIODS,1,{per_hour},Data,Monday, 2/20, 3/ 5\n",
        if leap { "Yes" } else { "No" }
    );
    let dates = (20..=28 + u8::from(leap)).map(|day| (2, day)).chain((1..=5).map(|day| (3, day)));
    for (month, day) in dates {
        for row in 0..24 * per_hour {
            epw += &format!("2012,{month},{day},{}{}\n", row / per_hour + 1, ",0".repeat(31));
        }
    }
    epw
}

#[test]
fn leap_years_and_sub_hourly_data_are_recognised() {
    let plain = Epw::parse(sample(false, 1).as_bytes()).unwrap();
    assert_eq!(
        (plain.days, plain.leap_year, plain.first_day),
        (14, None, MonthDay::new(2, 20).unwrap())
    );
    assert_eq!((plain.location.city.as_str(), plain.location.longitude), ("Testville", -87.5));
    let leap = Epw::parse(sample(true, 4).as_bytes()).unwrap();
    assert_eq!((leap.days, leap.leap_year, leap.records_per_hour), (15, Some(2012), 4));
}

#[test]
fn a_file_saved_by_a_spreadsheet_reads_as_the_clean_one() {
    let clean = sample(false, 1);
    let saved = format!("\u{feff}Our weather\n\n{}\n,,,,\n\n", clean.replace('\n', "\r\n,,\r\n"));
    let quoted: String =
        clean.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect();
    let german = clean.replace(',', ";").replace('.', ",");
    for saved in [saved, quoted, german, clean.replace(',', "\t"), clean.replace('\n', "\r")] {
        assert_eq!(Epw::parse(saved.as_bytes()).unwrap(), Epw::parse(clean.as_bytes()).unwrap());
    }
}

#[test]
fn a_leap_day_is_declared_and_small_gaps_are_counted() {
    let leap = sample(true, 1);
    assert_eq!(Epw::parse(leap.replace("Yes", "No").as_bytes()).unwrap().bytes, leap.as_bytes());
    let gap = Epw::parse(leap.replacen(",12,0,0,0,", ",12,0,0,99.9,", 2).as_bytes()).unwrap().gaps;
    assert_eq!(gap.to_string(), "2 of 360 readings of dry-bulb temperature");
    let quoted = Epw::parse(leap.replace("Testville", "\"Testville, IL\"").as_bytes()).unwrap();
    assert_eq!(quoted.location.latitude, 41.5);
}

#[test]
fn damage_is_named() {
    let clean = sample(false, 1);
    let without = |prefix: &str| {
        clean.split_inclusive('\n').filter(|line| !line.starts_with(prefix)).collect()
    };
    for (source, expected) in [
        (clean.replace("LOCATION", "<html>"), "not an EPW"),
        (without("2012,3,5,"), "ends on 4 Mar and its header says 5 Mar"),
        (without("2012,2,25,"), "jumps from 24 Feb to 26 Feb"),
        (without("2012,2,25,24,"), "23 rows for 25 Feb"),
        (without("2012,2,25,3,"), "hour 4 on line 131, where hour 3"),
        (clean.replace(",12,0,0,0,", ",12,0,0,99.9,"), "14 of 336 readings of dry-bulb"),
        (clean.replace(",12,0,0,0,", ",12,0,0,#N/A,"), "row on line 20"),
        (without("DATA"), "DATA PERIODS"),
        (clean[..clean.len() - 30].into(), "row on line 344"),
    ] {
        let error = Epw::parse(source.as_bytes()).expect_err(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_file_cut_anywhere_is_refused(cut in any::<prop::sample::Index>()) {
        let clean = sample(true, 1);
        // The last three columns are optional.
        prop_assert!(Epw::parse(&clean.as_bytes()[..cut.index(clean.len() - 8)]).is_err());
    }

    #[test]
    fn the_day_before_is_one_day_back(month in 1..=12_u8, day in 1..=28_u8) {
        let date = MonthDay::new(month, day).unwrap();
        prop_assert_eq!(date.previous().days_until(date), 1);
        prop_assert_eq!(date.days_until(date.previous()), 364);
    }
}
