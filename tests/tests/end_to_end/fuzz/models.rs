//! Damaged models, with the real schemas: through the parsers, and through all that reads a meaning
//! out of their fields.

use bem_document::{Document, Format, Version, diff, validate};
use bem_simulation::{Needs, Period, file_references};
use bem_split::Split;
use bem_tests::samples::{cottage, zoo};
use bem_weather::Epw;

use super::server::Target;
use super::{fuzz, seeded};
use crate::fixtures::*;

const TWO_ROOMS: &str = include_str!("../../../data/two_rooms.idf");
const CALENDARS: &str = "
    RunPeriodControl:SpecialDays, Thanks, 4th Thursday in November, 2, Holiday;
    RunPeriodControl:SpecialDays, New Year, 1/1, 1, Holiday;
    RunPeriodControl:DaylightSavingTime, 2nd Sunday in March, 3 November;
    ShadowCalculation, PolygonClipping, Periodic, 20;
    Schedule:Compact, Hours, , Through: 6/30, For: Weekdays SummerDesignDay, Interpolate: Average,
      Until: 08:15, 0.1, Until: 24:00, 1, For: AllOtherDays, Until: 24:00, 0,
      Through: 31 Dec, For: AllDays, Until: 24:00, 0.5;
    Schedule:Day:List, Listed, , No, 60, 1,2,3,4,5,6,7,8,9,10,11,12,1,2,3,4,5,6,7,8,9,10,11,12;
    Schedule:Day:Interval, Stepped, , Linear, 07:30, 0, Until: 24:00, 1;
    Schedule:Week:Compact, Week, For: Weekdays, Listed, For: AllOtherDays, Stepped;
    Schedule:Year, Yearly, , Week, 1, 1, 2, 28, Week, 3, 1, 12, 31;
    Lights, Timed, Room, Hours, Watts/Area, , 2;
    Lights, Weekly, Room, Yearly, LightingLevel, 20;
";
const PROGRAMS: &str = "
    EnergyManagementSystem:GlobalVariable, Flag, Total;
    EnergyManagementSystem:TrendVariable, Past, Flag, 12;
    EnergyManagementSystem:ProgramCallingManager, Each, BeginTimestepBeforePredictor, Main;
    EnergyManagementSystem:Program, Main,
      IF Hour > 6 && (Flag == 0),
      SET Flag = 1,
      ELSEIF Hour == 2,
      WHILE Total < 3,
      SET Total = Total + 1,
      ENDWHILE,
      RETURN,
      ELSE,
      SET Total = 0,
      ENDIF,
      RUN Other;
    EnergyManagementSystem:Subroutine, Other, SET Flag = @Max Flag 0;
";
const READERS: &str = "validate_model check_model_integrity get_building_info get_model_summary
    get_zone_properties list_surfaces list_space_loads list_materials get_run_period get_weather_info
    list_air_loops list_plant_loops list_zone_hvac_equipment";

#[test]
fn a_damaged_model_is_refused_or_kept_whole() {
    let engines = engines();
    let (idf, osm) = (
        engines.schema(Version::new(25, 2), &|_| {}).unwrap(),
        engines.osm_schema(&|_| {}).unwrap(),
    );
    let json = Document::parse(BOX.into(), Format::Idf, idf.clone())
        .unwrap()
        .convert(Format::EpJson)
        .unwrap();
    for (format, schema, sample) in [
        (Format::Idf, &idf, BOX.as_bytes()),
        (Format::EpJson, &idf, &json),
        (Format::Osm, &osm, box_osm().as_bytes()),
    ] {
        let mut random = seeded(0);
        fuzz(format.extension(), 1, &[sample], |bytes| {
            _ = Version::stated_in(bytes, format);
            let Ok(mut model) = Document::parse(bytes.to_vec(), format, schema.clone()) else {
                return false;
            };
            assert!(model.to_bytes().unwrap() == bytes);
            _ = (
                validate(&model, |_| true, true),
                model.convert(Format::EpJson),
                model.convert(Format::Idf),
            );

            let (original, ids): (_, Vec<_>) =
                (model.clone(), model.objects().map(|object| object.id).collect());
            _ = model.transact(|model| model.rename(ids[random.usize(..ids.len())], "Other"));
            _ = model.set_at(ids[random.usize(..ids.len())], random.usize(1..6), "1");
            model.remove(ids[random.usize(..ids.len())]);
            assert!(!diff(&original, &model).is_empty());
            if let (Ok(edited), true) = (model.to_bytes(), ids.len() > 1) {
                let again = Document::parse(edited, format, schema.clone());
                assert_eq!(again.map(|again| again.objects().count()).ok(), Some(ids.len() - 1));
            }
            true
        });
    }
}

#[test]
fn periods_holidays_and_ems_programs() {
    let schema = engines().schema(Version::new(25, 2), &|_| {}).unwrap();
    let weather = Epw::parse(&chicago()).unwrap();
    let (head, rest) = BOX.split_at(BOX.find("GlobalGeometryRules").unwrap());
    for (name, sample, other) in
        [("periods", format!("{head}{CALENDARS}"), rest), ("ems", PROGRAMS.into(), BOX)]
    {
        fuzz(name, 4, &[sample], |bytes| {
            let whole = [other.as_bytes(), bytes].concat();
            let Ok(model) = Document::parse(whole, Format::Idf, schema.clone()) else {
                return false;
            };
            _ = (Needs::of(&model, Period::AsSaved), file_references(&model));
            _ = Needs::check_weather(&model, Period::AsSaved, &weather);
            Split::of(&model, Some(&weather), 4).is_ok()
        });
    }
}

/// `before` is the part of the model that stays whole.
fn read_by_tools(name: &str, cost: u64, before: &str, sample: &str, more: &[(&str, Value)]) {
    let mut target = Target::new(Site::embedded());
    fuzz(name, cost, &[sample], |bytes| {
        let path = target.site.write(name, [before.as_bytes(), bytes].concat());
        if !target.call("load_model", json!({ "file_path": path })) {
            return false;
        }
        target.call_each(READERS, &json!({}));
        more.iter().for_each(|(tool, arguments)| _ = target.call(tool, arguments.clone()));
        target.call("clear_session", json!({ "delete": true }))
    });
}

#[test]
fn schedules_of_an_idf() {
    let details = |name| ("get_schedule_details", json!({ "schedule_name": name }));
    let shift = ("shift_schedule_time", json!({ "schedule_name": "Hours" }));
    read_by_tools(
        "schedules.idf",
        30,
        BOX,
        CALENDARS,
        &[details("Hours"), details("Yearly"), shift],
    );
}

#[test]
fn geometry_and_systems_of_an_idf() {
    let glaze = ("set_window_to_wall_ratio", json!({ "surface_name": "South", "ratio": 0.3 }));
    read_by_tools("cottage.idf", 40, "", &cottage(), &[glaze, ("match_surfaces", json!({}))]);
    read_by_tools("two_rooms.idf", 40, "", TWO_ROOMS, &[("migrate_model", json!({}))]);
}

#[test]
fn geometry_and_systems_of_an_osm() {
    let edits = ["match_surfaces", "clean_unused_objects", "enable_ideal_air_loads"];
    let edits = edits.map(|tool| (tool, json!({})));
    read_by_tools("two_zones.osm", 60, "", two_zone_osm(), &edits);
    read_by_tools("zoo.osm", 100, "", zoo(), &edits);
}
