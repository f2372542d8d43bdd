//! Models and weather as people really keep them.

use std::fs;

use bem_document::{Document, Format, Version};

use crate::fixtures::*;

fn as_epjson(idf: &str) -> Vec<u8> {
    let schema = engines().schema(Version::new(25, 2), &|_| {}).unwrap();
    Document::parse(idf.into(), Format::Idf, schema).unwrap().convert(Format::EpJson).unwrap()
}

fn from_windows(text: &str) -> Vec<u8> {
    ["\u{feff}", &text.replace('\n', "\r\n")].concat().into()
}

#[test]
fn the_form_of_a_file_does_not_change_its_result() {
    let site = Site::embedded();
    let mut client = site.client();
    let clean = client.simulate(model(&site, "box.idf", BOX));
    let latin_1: Vec<u8> = box_with("Room", "Büro").chars().map(|c| c as u8).collect();
    let weather = String::from_utf8(chicago()).unwrap();
    let titled = site
        .write("Mein Wetter; 2.0.EPW", from_windows(&format!("Weather,,,\n\n{weather}\n,,,\n")));
    for arguments in [
        model(&site, "my models/Box v1.2 (final).IDF", from_windows(BOX)),
        model(&site, "-latin.idf", latin_1),
        model(&site, "shouted.idf", BOX.to_uppercase()),
        model(&site, "no version.idf", box_with("Version, 25.2;", "")),
        model(&site, "box.epJSON", as_epjson(BOX)),
        model(&site, "BOX.EPJSON", from_windows(str::from_utf8(&as_epjson(BOX)).unwrap())),
        json!({ "osm_path": "box.idf", "epw_path": titled, "cache": false }),
    ] {
        assert_eq!(client.simulate(arguments.clone())["results"], clean["results"], "{arguments}");
    }
}

#[test]
fn an_ideal_loads_osm_runs_with_its_schedule_file_however_it_was_saved() {
    let site = Site::embedded().with("OSMCP_MAX_CONCURRENCY", 3);
    let mut client = site.client();
    site.write("a/box/files/lighting.csv", hourly("1"));
    site.write("b/My Box.v2/files/LIGHTING.CSV", hourly("0.5"));
    site.write("c/files/lighting.csv", hourly("0.25"));
    // They run at once, so template expansion must not share a folder.
    let runs = [
        model(&site, "a/box.osm", box_osm()),
        model(&site, "b/My Box.v2.OSM", from_windows(box_osm())),
        model(
            &site,
            "c/box.osm",
            box_osm().replace("  lighting.csv;", r"  C:\Users\kim\lighting.csv;"),
        ),
    ]
    .map(|arguments| client.ok("run_simulation", arguments));
    for (run, expected) in runs.iter().zip([LIGHTING_GJ, 15.77, 7.88]) {
        assert_eq!(client.wait(run)["error"], Value::Null);
        assert_eq!(lighting(&mut client, run), expected);
        assert_mentions(
            fs::read_to_string(run_file(run, "run/in.idf")).unwrap(),
            &["ZoneHVAC:IdealLoadsAirSystem"],
        );
    }
}

#[test]
fn templates_are_expanded_in_idf_and_epjson_and_a_wrong_one_fails() {
    let site = Site::embedded();
    let mut client = site.client();
    let templated = BOX.split("ZoneControl:Thermostat").next().unwrap().to_owned()
        + "HVACTemplate:Thermostat, Dial, Heating, , Cooling;\nHVACTemplate:Zone:IdealLoadsAirSystem, Room, Dial, , 50, 13, , , NoLimit;";
    let plain = client.simulate(model(&site, "box.idf", BOX));
    for arguments in
        [model(&site, "t.idf", &templated), model(&site, "t.epJSON", as_epjson(&templated))]
    {
        assert_eq!(client.simulate(arguments)["results"], plain["results"]);
        // This fuel shows only in the expanded objects.
        let heat =
            json!({ "variable_name": "DistrictHeatingWater:Facility", "frequency": "Hourly" });
        client.ok("query_timeseries", heat);
    }
    // Given as they are, ExpandObjects refuses these for having too few fields.
    let short = templated.split("HVACTemplate:Zone").next().unwrap().to_owned()
        + "HVACTemplate:Zone:VAV, Room, Air, Dial;
HVACTemplate:System:PackagedVAV, Air;";
    let short = short.replace("SimulationControl, No, No,", "SimulationControl, Yes, Yes,");
    client.simulate(and(model(&site, "short.idf", short), json!({ "design_day": true })));
    let wrong = client.run(model(&site, "wrong.idf", templated.replace("NoLimit", "NoLimits")));
    assert_eq!(wrong["status"], "failed");
    assert_mentions(wrong["error"].to_string().to_lowercase(), &["nolimits"]);
}

#[test]
fn schedule_files_are_found_where_people_keep_them() {
    let site = Site::embedded();
    let mut client = site.client();
    for (folder, written, kept) in [
        ("a", r"..\data\Lights 1.csv", "data/lights 1.csv"),
        ("b", r"C:\Users\kim\b.csv", "b/box/files/b.csv"),
        ("c", "/home/kim/c.csv", "c/c.csv"),
        ("d", "beleuchtung-ä.csv", "d/files/beleuchtung-ä.csv"),
    ] {
        site.write(kept, hourly("0.5"));
        let run =
            client.simulate(model(&site, &format!("{folder}/box.idf"), box_lit_from(written)));
        assert_eq!(lighting(&mut client, &run), 15.77, "{written}");
    }

    site.write("f/lights.csv", hourly("1"));
    site.write("f/retrofit/lights.csv", format!("Stunde;Licht\r\n{}", hourly("0,5;1\r")));
    site.write("../other/lights.csv", hourly("0"));
    for written in [r"Retrofit\lights.csv", r"C:\project\retrofit\lights.csv"] {
        let run = client.simulate(model(&site, "f/box.idf", box_lit_from(written)));
        assert_eq!(lighting(&mut client, &run), 15.77, "{written}");
    }
    for (written, words) in
        [("retrofitt/lights.csv", "could mean"), ("../../other/lights.csv", "not allowed")]
    {
        assert_mentions(
            client.refused("run_simulation", model(&site, "f/box.idf", box_lit_from(written))),
            &[words],
        );
    }

    site.write("e/one/s.csv", hourly("0.5"));
    site.write("e/two/s.csv", hourly("2"));
    let second =
        "Schedule:File, More, , two/s.csv, 1, 0; Lights, Spots, Room, More, Watts/Area, , 10;";
    let run = client.simulate(model(&site, "e/box.idf", box_lit_from("one/s.csv") + second));
    assert_eq!(lighting(&mut client, &run), 78.84);
    // What a run leaves can be run again.
    for name in ["box.idf", "run/in.idf"] {
        let again = client
            .simulate(json!({ "model_path": run_file(&run, name), "epw_path": run["epw_path"] }));
        assert_eq!(again["results"], run["results"]);
    }
}

#[test]
fn weather_is_the_one_that_the_model_names_or_keeps_beside_it() {
    let site = Site::embedded();
    let mut client = site.client();
    let naming = |url: &str| {
        format!(
            "{}\nOS:WeatherFile, {{00000000-0000-0000-0000-000000000001}}, City, , , , , 41.98, -87.92, -6, 200, {url};\n",
            box_osm()
        )
    };
    site.write("a/lighting.csv", hourly("1"));
    site.write(
        "a/other/workflow.osw",
        r#"{"weather_file": "..\\..\\w\\third.epw", "steps": [{"measure_dir_name": "DimLights"}]}"#,
    );
    for (name, text, weather) in [
        ("a/box.osm", naming("file:///C:/Users/kim/first.epw"), "a/box/files/first.epw"),
        ("a/far.osm", naming("files/second.epw"), "../inputs/weather/second.epw"),
        ("a/other.osm", box_osm().into(), "w/third.epw"),
        ("b/box.idf", BOX.into(), "b/Box.EPW"),
        ("c/box.idf", BOX.into(), "c/box/files/only.epw"),
    ] {
        let weather = site.write(weather, chicago());
        let run = client.simulate(json!({ "model_path": site.write(name, text) }));
        assert_eq!(run["provenance"]["weather"]["path"], json!(weather));
        assert_mentions(&run["notes"], &[weather.to_str().unwrap()]);
        assert_eq!(
            run["verdict"]["concerns"].to_string().contains("not applied (DimLights)"),
            name == "a/other.osm"
        );
    }
    // A file that merely lies there does not stand in for the one that is named.
    let refusal = client.refused(
        "run_simulation",
        json!({ "model_path": site.write("a/box.osm", naming("paris.epw")) }),
    );
    assert_mentions(refusal, &["weather file", "paris.epw", "not found", "epw_path"]);
    // Nor does a namesake for another place, and two different names are not chosen between.
    site.copy(&example("weather/USA_FL_Miami.Intl.AP.722020_TMY3.epw"), "elsewhere/paris.epw");
    assert_mentions(
        client.refused("run_simulation", json!({ "model_path": "a/box.osm" })),
        &["not found"],
    );
    let torn = json!({ "model_path": site.write("a/other.osm", naming("first.epw")) });
    assert_mentions(client.refused("run_simulation", torn), &["first.epw", "third.epw"]);
}

#[test]
fn sub_hourly_and_leap_year_weather_give_a_whole_year() {
    let site = Site::embedded();
    let mut client = site.client();
    let weather = String::from_utf8(chicago()).unwrap();
    let (header, rows) = weather.split_at(weather.match_indices('\n').nth(7).unwrap().0 + 1);
    let with = |row: &str, changes: &[(usize, &str)]| {
        let mut cells: Vec<&str> = row.split(',').collect();
        changes.iter().for_each(|&(column, value)| cells[column] = value);
        cells.join(",") + "\n"
    };
    let halves: String =
        rows.lines().flat_map(|row| ["30", "60"].map(|minute| with(row, &[(4, minute)]))).collect();
    let mut leap: Vec<String> = rows.lines().map(|row| with(row, &[(0, "2012")])).collect();
    let added: Vec<String> =
        leap[58 * 24..59 * 24].iter().map(|row| with(row.trim_end(), &[(2, "29")])).collect();
    leap.splice(59 * 24..59 * 24, added);

    site.write("box.idf", box_with("Timestep, 1;", "Timestep, 2;"));
    for (text, hours, expected) in [
        (header.replace("DATA PERIODS,1,1", "DATA PERIODS,1,2") + &halves, 8760, LIGHTING_GJ),
        (header.to_owned() + &leap.concat(), 8784, 31.62),
    ] {
        let run = client.simulate(json!({ "model_path": "box.idf", "epw_path": site.write("w.epw", text), "annual": true }));
        assert_eq!(run["results"]["simulated"], format!("one year ({hours} hours)"));
        assert_eq!(lighting(&mut client, &run), expected);
    }
}
