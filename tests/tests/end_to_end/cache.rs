//! A repeat is answered from the cache, and nothing else is.

use std::fs;

use crate::fixtures::*;

on_both_queues! {
    fn a_repeat_is_cached_and_any_changed_input_is_not(site) {
        let mut client = site.client();
        let text = box_lit_from("lighting.csv");
        site.write("lighting.csv", hourly("1"));
        let arguments = model(site, "box.idf", &text);
        let first = client.simulate(arguments.clone());
        assert_eq!(first["cached"], false);

        // A copy under another name is the same input.
        site.write("copy/lighting.csv", hourly("1"));
        let repeat = site.client().ok("run_simulation", model(site, "copy/other.idf", &text))["run"].take();
        assert_eq!((&repeat["cached"], &repeat["provenance"]["cached_from"]), (&json!(true), &first["run_id"]));
        assert_eq!((&repeat["results"], &repeat["verdict"]), (&first["results"], &first["verdict"]));
        assert_eq!(lighting(&mut client, &repeat), LIGHTING_GJ);

        for change in [
            json!({ "cache": false }),
            json!({ "design_day": true }),
            json!({ "epw_path": "USA_FL_Miami.Intl.AP.722020_TMY3.epw" }),
            model(site, "warmer.idf", text.replace("Heating, , 20", "Heating, , 21")),
        ] {
            assert_eq!(client.simulate(and(arguments.clone(), change.clone()))["cached"], false, "{change}");
        }
        site.write("lighting.csv", hourly("0.5"));
        let dimmed = client.simulate(arguments);
        assert_eq!(lighting(&mut client, &dimmed), LIGHTING_GJ / 2.0);
    }
}

#[test]
fn a_changed_run_folder_or_a_damaged_store_does_not_reach_a_repeat() {
    let site = Site::embedded();
    let mut client = site.client();
    let first = client.simulate(model(&site, "box.idf", BOX));
    let results = fs::read(run_file(&first, "run/eplusout.sql")).unwrap();
    fs::write(run_file(&first, "run/eplusout.sql"), "overwritten").unwrap();
    assert_mentions(
        client.refused("extract_summary_metrics", of(&first, json!({}))),
        &["cannot be read"],
    );
    let second = client.simulate(model(&site, "box.idf", BOX));
    assert_eq!((&second["cached"], lighting(&mut client, &second)), (&json!(true), LIGHTING_GJ));

    let hash = bem_jobs::BlobId::of(&results).to_string();
    let blob = site.path(&format!("../runs/.state/blobs/blake3/{}/{hash}", &hash[..2]));
    assert!(blob.exists());
    fs::write(blob, "damaged").unwrap();
    let third = client.simulate(model(&site, "box.idf", BOX));
    assert_eq!((&third["cached"], lighting(&mut client, &third)), (&json!(false), LIGHTING_GJ));
}

#[test]
fn an_osm_is_cached_and_translated_once_for_all_periods() {
    let site = Site::embedded();
    let mut client = site.client();
    site.write("lighting.csv", hourly("1"));
    let arguments = model(&site, "box.osm", box_osm());
    let first = client.simulate(arguments.clone());
    assert_eq!(client.simulate(arguments.clone())["cached"], true);
    // The key has the contents of its schedule's file, and not its place.
    for (folder, share, is_cached, lighting_gj) in
        [("moved", "1", true, LIGHTING_GJ), ("dimmed", "0.5", false, 15.77)]
    {
        site.write(&format!("{folder}/box/files/lighting.csv"), hourly(share));
        let run = client.simulate(model(&site, &format!("{folder}/box.osm"), box_osm()));
        assert_eq!((&run["cached"], lighting(&mut client, &run)), (&json!(is_cached), lighting_gj));
    }
    let annual = client.simulate(and(arguments, json!({ "annual": true })));
    assert_eq!((&annual["cached"], &annual["results"]), (&json!(false), &first["results"]));
    assert_mentions(&client.about("get_run_logs", &annual)["text"], &["Using the translation"]);
    // The sandbox's own paths would differ from run to run.
    assert!(!fs::read_to_string(run_file(&first, "run/in.idf")).unwrap().contains("bem-test-"));
}

#[test]
fn a_twin_waits_for_the_first_and_shares_its_result_unless_that_is_cancelled() {
    let site = Site::embedded().with("OSMCP_MAX_CONCURRENCY", 3);
    let mut client = site.client();
    let arguments = model(&site, "box.idf", unhurried_box());
    let [first, second, third] = [(); 3].map(|()| client.ok("run_simulation", arguments.clone()));
    simulating(&mut client, &first);
    assert_eq!(client.about("get_run_status", &second)["run"]["status"], "queued");
    client.about("cancel_run", &first);
    let [second, third] = [second, third].map(|run| client.wait(&run));
    assert_eq!([&second["cached"], &third["cached"]], [false, true]);
    assert_eq!(
        (&third["provenance"]["cached_from"], lighting(&mut client, &third)),
        (&second["run_id"], LIGHTING_GJ)
    );
}
