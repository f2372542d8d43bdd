//! A slice that starts in mid-year has the whole run's days and sun.

use super::*;

/// None of these depends on the building's state, so they must be equal.
const OUTPUTS: &str = "
Output:Variable, *, Site Day Type Index, Daily;
Output:Variable, *, Site Daylight Saving Time Status, Daily;
Output:Variable, *, Site Outdoor Air Drybulb Temperature, Daily;
Output:Variable, Pane, Surface Outside Face Beam Solar Incident Angle Cosine Value, Daily;
Output:Variable, *, Lights Electricity Energy, Hourly;
Output:Meter, Electricity:Facility, Monthly;";
const SPECIAL_DAYS: &str = "
RunPeriodControl:DaylightSavingTime, 2nd Sunday in March, 1st Sunday in November;
RunPeriodControl:SpecialDays, Third, 3rd Monday in February, 1, Holiday;
RunPeriodControl:SpecialDays, Last, Last Monday in May, 1, Holiday;
RunPeriodControl:SpecialDays, Fixed, July 4, 1, Holiday;
RunPeriodControl:SpecialDays, Summer, July 20, 45, CustomDay1;
RunPeriodControl:SpecialDays, Fourth, 4th Thursday in November, 2, Holiday;";
const LIGHTING: &str = "Schedule:Compact, Lighting, , Through: 12/31,
    For: Weekdays, Until: 8:00, 0.1, Until: 18:00, 1, Until: 24:00, 0.2,
    For: Holidays, Until: 24:00, 0, For: AllOtherDays, Until: 24:00, 0.3;";

fn check(period: &str, objects: &str, weather: Option<String>) {
    let site = Site::embedded();
    let text = light_box()
        .replace("1, 1, , 12, 31, , Sunday;", period)
        .replace("Schedule:Constant, Lighting, , 1;", LIGHTING);
    let mut arguments = model(&site, "box.idf", text + OUTPUTS + objects);
    if let Some(weather) = weather {
        arguments["epw_path"] = json!(site.write("own.epw", weather));
    }
    let runs = both(&mut site.client(), &arguments, 4);
    assert_stitched(&runs[0], 4);
    // Every run also has the meters of its heating and cooling.
    assert_same_series(&runs, "Name NOT LIKE 'District%'", 1e-9);
}

/// Chicago's, with a 29 February.
fn leap_weather() -> String {
    let weather = String::from_utf8(chicago()).unwrap();
    let mut lines: Vec<String> = weather.lines().map(|line| format!("{line}\n")).collect();
    lines[8..].iter_mut().for_each(|row| row.replace_range(..4, "2012"));
    let march = 8 + 59 * 24;
    let added = lines[march - 24..march].iter().map(|row| row.replacen(",2,28,", ",2,29,", 1));
    let added: Vec<_> = added.collect();
    lines.splice(march..march, added);
    lines.concat()
}

#[test]
fn with_the_engines_own_weekday_and_holidays_by_rule() {
    check("1, 1, , 12, 31;", SPECIAL_DAYS, None);
}

#[test]
fn with_a_stated_weekday_and_holidays_that_move_off_weekends() {
    let shading = "ShadowCalculation, PolygonClipping, Periodic, 7;";
    check("1, 1, , 12, 31, , Thursday, Yes, Yes, Yes;", &(SPECIAL_DAYS.to_owned() + shading), None);
}

#[test]
fn in_part_of_a_southern_year_with_shading_at_each_step() {
    let objects = "ShadowCalculation, PolygonClipping, Timestep;
        RunPeriodControl:DaylightSavingTime, 1st Sunday in October, 1st Sunday in April;";
    check("3, 15, 2021, 11, 20, 2021;", objects, None);
}

#[test]
fn with_the_weather_files_holidays_and_daylight_saving() {
    let weather = String::from_utf8(chicago()).unwrap();
    let own = "SAVINGS,No,4/2,10/29,2,Memorial,Last Monday in May,Christmas,12/25";
    assert!(weather.contains("SAVINGS,No,0,0,0"));
    check("1, 1, , 12, 31, , Tuesday;", "", Some(weather.replace("SAVINGS,No,0,0,0", own)));
}

#[test]
fn in_a_leap_year() {
    check("1, 1, 2012, 12, 31, 2012;", SPECIAL_DAYS, Some(leap_weather()));
}

#[test]
fn a_holiday_that_a_slice_would_date_otherwise_means_an_exact_run() {
    let site = Site::embedded();
    let weather =
        leap_weather().replace("SAVINGS,No,0,0,0", "SAVINGS,Yes,0,0,1,Memorial,Last Monday in May");
    let text = light_box().replace("1, 1, , 12, 31, , Sunday;", "1, 1, 2012, 12, 31, 2012;");
    let arguments =
        and(model(&site, "box.idf", text), json!({ "epw_path": site.write("own.epw", weather) }));
    let run = site.client().simulate(in_slices(&arguments, 4));
    assert_mentions(&run["fast_mode"]["ran_exactly_because"], &["other holidays", "28 May"]);
}

#[test]
fn in_a_common_year_on_leap_weather() {
    check("1, 1, , 12, 31, , Monday;", SPECIAL_DAYS, Some(leap_weather()));
}
