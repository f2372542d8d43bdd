//! Listing, reading and copying files.

use std::fs;
use std::os::unix::fs::symlink;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::fixtures::*;

#[test]
fn files_are_listed_by_name_pattern_and_depth() {
    let site = Site::embedded();
    let mut client = site.client();
    let run = client.simulate(model(&site, "c.idf", BOX));
    for name in [
        "B.IDF",
        "sub/a.idf",
        "sub/deep/d.idf",
        "../inputs/e.osm",
        ".hidden.idf",
        ".git/f.idf",
        "../other/g.idf",
    ] {
        site.write(name, "x");
    }
    symlink(site.path("../other"), site.path("out")).unwrap();
    symlink(site.path("../other/g.idf"), site.path("g.idf")).unwrap();
    for (arguments, names) in [
        (json!({}), &["a.idf", "B.IDF", "c.idf", "e.osm"][..]),
        (json!({ "pattern": "*.idf", "max_depth": 1 }), &["B.IDF", "c.idf"]),
        (json!({ "directory": "sub", "pattern": "**/*.idf" }), &["a.idf", "d.idf"]),
        (json!({ "directory": run["run_dir"], "pattern": "*.sql" }), &["eplusout.sql"]),
        (json!({ "directory": site.path("../runs"), "pattern": "*.sqlite" }), &[]),
    ] {
        let listed = client.ok("list_files", arguments);
        assert_eq!(
            (column(&listed["items"], "name"), &listed["truncated"]),
            (names.to_vec(), &Value::Null)
        );
    }
    let page = client.ok("list_files", json!({ "max_results": "2" }));
    assert_eq!([&page["count"], &page["total_available"]], [2, 4]);
    for directory in ["out", "../other", "../missing", "/"] {
        assert_mentions(
            client.refused("list_files", json!({ "directory": directory })),
            &["not allowed"],
        );
    }
    assert_mentions(
        client.refused("list_files", json!({ "directory": "missing" })),
        &["not found"],
    );
}

#[test]
fn weather_files_are_listed_with_their_companions() {
    let site = Site::embedded();
    for name in ["w/Paris.EPW", "w/Paris.DDY"] {
        site.write(name, "x");
    }
    let mut client = site.client();
    let all = client.ok("list_weather_files", json!({}));
    assert!(
        column(&all["weather_files"], "name").contains(&CHICAGO) && all.to_string().len() < 10_000
    );
    let expected = json!([{ "name": "Paris.EPW", "path": site.path("w/Paris.EPW"), "has_ddy": true, "has_stat": false }]);
    assert_eq!(
        client.ok("list_weather_files", json!({ "search": "paris" }))["weather_files"],
        expected
    );
}

#[test]
fn a_file_is_read_in_pages_that_add_up_to_it() {
    let site = Site::embedded();
    let mut client = site.client();
    let text = "20 °C – 68 °F 🌡\n".repeat(20);
    site.write("notes.txt", &text);
    let (mut read, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let mut page = client
            .ok("read_file", json!({ "file_path": "notes.txt", "max_bytes": 7, "offset": offset }));
        read += page["text"].as_str().unwrap();
        offset = page["next_offset"].take();
    }
    assert_eq!(read, text);

    let mut read = |name: &str, contents: &[u8]| {
        client.ok("read_file", json!({ "file_path": site.write(name, contents) }))
    };
    assert_eq!(read("old.stat", b"20 \xb0C")["text"], "20 °C");
    assert_eq!(read("data.sql", b"a\0\xff")["base64"], BASE64_STANDARD.encode(b"a\0\xff"));
    let long = read("long.txt", &[b'x'; 60_000]);
    assert_eq!((&long["bytes_read"], &long["truncated"]), (&json!(50_000), &json!(true)));
    assert_eq!(
        client.ok("read_file", json!({ "file_path": "long.txt", "offset": 1e9 }))["bytes_read"],
        0
    );
}

#[test]
fn a_bare_name_is_found_unless_it_could_mean_different_files() {
    let site = Site::embedded();
    let mut client = site.client();
    site.write("../inputs/a/n.txt", "one");
    site.write("b/N.txt", "one");
    assert_eq!(client.ok("read_file", json!({ "file_path": "n.txt" }))["text"], "one");
    site.write("b/N.txt", "two");
    assert_mentions(
        client.refused("read_file", json!({ "file_path": "n.txt" })),
        &["a/n.txt", "b/N.txt", "full path"],
    );
}

#[test]
fn a_refusal_does_not_tell_whether_a_file_outside_exists() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("get_server_status", json!({}));
    site.write("../other/here.txt", "secret");
    for name in ["here.txt", "gone.txt"] {
        symlink(site.path("../other").join(name), site.path(name)).unwrap();
    }
    for tool in ["read_file", "copy_file"] {
        for form in
            ["../other/NAME.txt", "./NAME.txt", "NAME.txt", "../other/NAME.txt/../../project/none"]
        {
            let [here, gone] = ["here", "gone"].map(|name| {
                client
                    .refused(tool, json!({ "file_path": form.replace("NAME", name) }))
                    .replace(name, "NAME")
                    .replace("tNAME", "there")
            });
            assert_eq!(here, gone);
        }
        let state = site.path("../runs/.state/queue.sqlite");
        for path in [json!("../other/here.txt"), json!(state), json!("a\0b/c"), json!("")] {
            assert_eq!(client.call(tool, json!({ "file_path": path }))["error"], "invalid_path");
        }
        assert_eq!(client.call(tool, json!({ "file_path": "none.txt" }))["error"], "not_found");
    }
}

#[test]
fn a_copy_replaces_nothing_unless_told_to() {
    let site = Site::embedded();
    let mut client = site.client();
    let mut copy = |source: &str, more: Value| {
        client.call("copy_file", and(json!({ "file_path": source }), more))
    };
    site.write("a/report.htm", "first");
    site.write("b/report.htm", "second");
    for (source, more, destination, contents) in [
        ("a/report.htm", json!({}), "../runs/exports/report.htm", "first"),
        (
            "a/report.htm",
            json!({ "destination": "/runs/exports" }),
            "../runs/exports/report.htm",
            "first",
        ),
        ("b/report.htm", json!({}), "../runs/exports/report-2.htm", "second"),
        ("a/report.htm", json!({ "destination": "out" }), "out/report.htm", "first"),
        ("b/report.htm", json!({ "destination": "out/v1.2/" }), "out/v1.2/report.htm", "second"),
        (
            "b/report.htm",
            json!({ "destination": "out/report.htm", "overwrite": true }),
            "out/report.htm",
            "second",
        ),
    ] {
        assert_eq!(copy(source, more)["destination"], json!(site.path(destination)));
        assert_eq!(fs::read_to_string(site.path(destination)).unwrap(), contents);
    }
    symlink(site.path("a/report.htm"), site.path("out/link.htm")).unwrap();
    let folder = copy("./out", json!({}));
    assert_eq!([&folder["file_count"], &folder["size_bytes"]], [3, 17]);
    assert!(site.path("../runs/exports/out/v1.2/report.htm").is_file());

    site.write("../other/x", "");
    symlink(site.path("../other"), site.path("away")).unwrap();
    let in_a_run = format!("../runs/{}/run", "0".repeat(32));
    for destination in [
        "b/report.htm",
        "../other",
        "away/new.htm",
        "../inputs",
        "../runs/.state",
        ".ssh/",
        &in_a_run,
    ] {
        assert_eq!(
            copy("a/report.htm", json!({ "destination": destination }))["error"],
            "invalid_destination",
            "{destination}"
        );
    }
    assert_eq!(
        copy("./out", json!({ "destination": "out/inner" }))["error"],
        "invalid_destination"
    );
    assert_eq!(fs::read_to_string(site.path("b/report.htm")).unwrap(), "second");
}
