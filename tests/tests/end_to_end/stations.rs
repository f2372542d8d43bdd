//! Finding a station, and downloading its files from a stand-in for the public site.

use std::fs;

use bem_tests::weather_site::{archive, chicago_archive, downloading};

use crate::fixtures::*;

#[test]
fn a_station_is_found_as_people_name_it() {
    let site = Site::embedded();
    let mut client = site.client();
    for (arguments, wmo) in [
        (json!({ "query": "Chicago" }), "725300"),
        (json!({ "query": "chicago midway, Illinois" }), "725340"),
        (json!({ "query": "O'Hare International Airport" }), "725300"),
        (json!({ "query": "London, UK" }), "037720"),
        (json!({ "query": "Paris", "country": "united states", "state": "tx" }), "722587"),
        (json!({ "query": "Zürich Fluntern" }), "066600"),
        (json!({ "query": "Saint Louis MO" }), "724340"),
        (json!({ "query": 725300 }), "725300"),
        (json!({ "query": "03772" }), "037720"),
        (json!({ "query": "Paris", "latitude": 33, "longitude": -96 }), "722587"),
        (json!({ "latitude": 41.98, "longitude": -87.92 }), "725300"),
    ] {
        let found = client.ok("search_weather_stations", arguments.clone());
        assert_eq!(found["stations"][0]["wmo"], wmo, "{arguments}: {found:#}");
    }
    // Fiji lies on both sides of the date line.
    let near = client
        .ok("search_weather_stations", json!({ "latitude": -17, "longitude": 180, "limit": 10 }));
    let longitudes: Vec<_> =
        list(&near["stations"]).iter().map(|it| number(&it["longitude"])).collect();
    assert!(longitudes.iter().any(|it| *it < -170.0) && longitudes.iter().any(|it| *it > 170.0));
    assert!(list(&near["stations"]).is_sorted_by_key(|it| number(&it["distance_km"])));
    // O'Hare to Heathrow is 6,344 km.
    let far = client.ok(
        "search_weather_stations",
        json!({ "query": "Heathrow", "latitude": 41.98, "longitude": -87.9 }),
    );
    assert_near(&far["stations"][0]["distance_km"], 6344.0, 10.0);

    assert_mentions(
        &client.ok("search_weather_stations", json!({ "query": "Chicgao" }))["hint"],
        &["chicago"],
    );
    for (tool, arguments, words) in [
        ("search_weather_stations", json!({ "latitude": 4 }), "both latitude and longitude"),
        ("search_weather_stations", json!({ "latitude": 91, "longitude": 0 }), "-90 to 90"),
        ("search_weather_stations", json!({ "query": "Bonn", "country": "Germny" }), "germany"),
        ("search_weather_stations", json!({ "query": "?!" }), "words"),
        ("download_weather_file", json!({ "query": "London" }), "several places"),
        ("download_weather_file", json!({ "wmo": "1" }), "not found"),
        ("download_weather_file", json!({ "wmo": "725300", "period": "1900" }), "2011-2025"),
        ("download_weather_file", json!({ "wmo": "725300" }), "OSMCP_WEATHER_URL is off"),
    ] {
        assert_mentions(client.refused(tool, arguments), &[words]);
    }
}

#[test]
fn only_a_sound_download_is_kept_and_it_is_made_once() {
    let bad = [
        ((404, Vec::new()), "404"),
        ((200, b"<html>Sign in</html>".into()), "not a zip"),
        ((200, archive(&[("a.ddy", b"")])), "no EPW"),
        ((200, archive(&[("a.epw", &chicago()[..100_000])])), "truncated"),
        ((200, archive(&[("a.epw", &vec![0; 20_000_001])])), "larger than 20 MB"),
        ((200, vec![0; 20_000_001]), "larger than 20 MB"),
    ];
    let (mut answers, causes): (Vec<_>, Vec<_>) = bad.into_iter().unzip();
    answers.push((200, chicago_archive()));
    let (site, server) = downloading(Site::embedded(), answers);
    let (mut client, station) =
        (site.client(), json!({ "query": "Chicago", "period": "2004-2018" }));
    for cause in causes {
        assert_mentions(client.refused("download_weather_file", station.clone()), &[cause]);
        assert!(!site.path("../runs/weather").exists());
    }
    let first = client.ok("download_weather_file", station.clone());
    assert_eq!(
        server.join().unwrap()[0],
        "/WMO_Region_4_North_and_Central_America/USA_United_States_of_America/IL_Illinois/USA_IL_Chicago.OHare.Intl.AP.725300_TMYx.2004-2018.zip"
    );
    assert_eq!(files_under(site.path("../runs/weather")).len(), 2);
    assert!(fs::read(first["epw_path"].as_str().unwrap()).unwrap() == chicago());
    assert_eq!(
        site.client().ok("download_weather_file", station),
        and(first.clone(), json!({ "cached": true }))
    );

    client.ok("new_model", json!({}));
    let moved = client.ok("change_building_location", json!({ "weather_file": first["epw_path"] }));
    assert_eq!(moved["design_day_source"], "DDY file; EPW design conditions header");
}

#[test]
fn a_download_serves_only_the_model_that_its_reply_names() {
    let (site, _server) = downloading(Site::embedded(), vec![(200, chicago_archive())]);
    let station = json!({ "wmo": "725300" });
    let mut client = opened(&site, "box.idf", box_with("12, 31,", "1, 1,"));
    let downloaded = client.ok("download_weather_file", station.clone());
    let model = &downloaded["default_for_model"];
    assert_eq!(client.ok("run_simulation", json!({}))["success"], true);
    assert_mentions(
        client.refused("run_simulation", json!({ "model_path": "box.idf" })),
        &["No weather file"],
    );

    client.ok("load_model", json!({ "file_path": site.write("other.idf", BOX) }));
    assert_mentions(client.refused("run_simulation", json!({})), &["No weather file"]);
    let own = site.write("other.epw", chicago());
    assert!(client.ok("download_weather_file", station)["default_for_model"].is_null());
    assert_eq!(client.ok("get_weather_info", json!({}))["epw_path"], json!(own));
    assert_eq!(
        site.client().ok("get_weather_info", json!({ "model": model }))["epw_path"],
        downloaded["epw_path"]
    );
}

#[test]
fn a_search_says_which_percentiles_its_design_temperatures_are() {
    let site = Site::embedded();
    let found = site.client().ok("search_weather_stations", json!({ "query": "725300" }));
    assert_mentions(&found["note"], &["heating_design_db_c is the 99 %", "99.6 %", "0.4 %"]);
}
