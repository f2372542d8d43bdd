//! Files to and from a server on another computer.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::net::TcpStream;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::blocking::Body;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::fixtures::*;

fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn download(client: &mut Client, what: Value) -> reqwest::blocking::Response {
    web().get(client.ok("request_download", what)["download_url"].as_str().unwrap()).send().unwrap()
}

fn names_in(zip: reqwest::blocking::Response) -> Vec<String> {
    let mut zip = ZipArchive::new(Cursor::new(zip.bytes().unwrap())).unwrap();
    let count = zip.len();
    let read = |index| {
        let mut entry = zip.by_index(index).unwrap();
        entry.read_to_end(&mut Vec::new()).map(|_| entry.name().to_owned()).unwrap()
    };
    (0..count).map(read).collect()
}

#[test]
fn a_bundle_goes_up_and_a_run_comes_down() {
    let site = Site::embedded();
    let server = site.server();
    let mut ann = server.client(&site.token("ann"));
    let data = hourly("0.5");
    let files: [(&str, &[u8]); 4] = [
        ("box.osm", box_osm().as_bytes()),
        (r"box\files\lighting.csv", data.as_bytes()),
        ("__MACOSX/._box.osm", b"x"),
        (".DS_Store", b"x"),
    ];
    let bundle = upload(&mut ann, r"C:\work\My project.ZIP", zip_of(&files));
    assert_eq!((&bundle["name"], &bundle["file_count"]), (&json!("My project"), &json!(2)));
    let run =
        ann.simulate(json!({ "model_path": "uploads/My project/box.osm", "epw_path": CHICAGO }));
    assert_eq!(lighting(&mut ann, &run), 15.77);

    let report = run_file(&run, "run/eplustbl.htm");
    let response = download(&mut ann, json!({ "path": report }));
    assert_mentions(
        format!("{:?}", response.headers()),
        &["attachment; filename=\\\"eplustbl.htm", "nosniff", "octet-stream"],
    );
    assert!(response.bytes().unwrap() == fs::read(&report).unwrap());
    let whole = names_in(download(&mut ann, of(&run, json!({}))));
    assert!(
        whole.contains(&format!("{}/run/eplusout.sql", run["run_id"].as_str().unwrap()))
            && !whole.concat().contains("/.")
    );
    let pair = json!({ "paths": [run_file(&run, "box.osm"), "uploads/My project/box.osm"] });
    assert_eq!(names_in(download(&mut ann, pair)), ["box.osm", "2-box.osm"]);

    // An upload replaces its namesake whole, and a run keeps its own copy.
    assert_eq!(upload(&mut ann, "My project.zip", zip_of(&[("other.txt", b"x")]))["file_count"], 1);
    assert_eq!(column(&ann.ok("list_files", json!({}))["result"], "name"), ["My project"]);
    ann.ok("delete_upload", json!({ "name": "My project.zip" }));
    assert!(
        ann.ok("list_uploads", json!({}))["count"] == 0
            && run_file(&run, "files/lighting.csv").exists()
    );
}

#[test]
fn a_link_does_one_thing_for_a_while_and_outlives_a_restart() {
    let site = Site::embedded();
    let server = site.server();
    let mut ann = server.client(&site.token("ann"));
    let put = |url: &str| web().put(url).body("data").send().unwrap().status();
    let get = |url: &str| web().get(url).send().unwrap().status();
    let mut link =
        |tool, arguments, key: &str| ann.ok(tool, arguments)[key].as_str().unwrap().to_owned();
    let [up, other] = ["a.txt", "b.txt"]
        .map(|name| link("request_upload", json!({ "filename": name }), "upload_url"));
    let site = site.with("OSMCP_LINK_SECONDS", 1);
    let _server = server.restart(&site);
    assert_eq!([get(&up), put(&up.replace("/a.txt", "/c.txt"))], [405, 200]);
    assert_eq!(
        files_under(site.path("../runs/ann/uploads")),
        [site.path("../runs/ann/uploads/a.txt")]
    );

    let signature =
        |url: &str| url.rsplit('/').nth(1).unwrap().split('.').nth(1).unwrap().to_owned();
    for forged in
        [other.replace(&signature(&other), &signature(&up)), up.replace(&signature(&up), "")]
    {
        assert_eq!(put(&forged), 403);
    }
    let down = link("request_download", json!({ "path": "a.txt" }), "download_url");
    assert!(put(&down) != 200);
    eventually("the link to expire", || (get(&down) == 403).then_some(()));
    assert_mentions(
        site.client().refused("request_upload", json!({ "filename": "x" })),
        &["your own computer"],
    );
}

#[test]
fn a_zip_that_escapes_or_explodes_is_refused_and_leaves_nothing() {
    let site = Site::embedded().with("OSMCP_MAX_UPLOAD_BYTES", 3_000_000);
    let server = site.server();
    let mut ann = server.client(&site.token("ann"));
    upload(&mut ann, "p.zip", zip_of(&[("kept.txt", b"first")]));

    let mut linked = ZipWriter::new(Cursor::new(Vec::new()));
    linked.add_symlink("up", "../..", SimpleFileOptions::default()).unwrap();
    let bomb = zip_of(&[("zeros", &vec![0; 20_000_000])]);
    // The same, but stating that it holds 100 bytes.
    let mut liar = bomb.clone();
    while let Some(at) = liar.windows(4).position(|bytes| bytes == 20_000_000_u32.to_le_bytes()) {
        liar[at..at + 4].copy_from_slice(&100_u32.to_le_bytes());
    }
    let names: Vec<String> = (0..10_001).map(|number| number.to_string()).collect();
    let swarm: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    let absolute = site.path("escaped");
    for (zip, status, words) in [
        (zip_of(&[("ok", b""), ("../../../escaped", b"x")]), 400, "not allowed"),
        (zip_of(&[(r"..\escaped", b"x")]), 400, "not allowed"),
        (zip_of(&[(absolute.to_str().unwrap(), b"x")]), 400, "not allowed"),
        (zip_of(&[(&"a/".repeat(50), b"x")]), 400, "deep"),
        (linked.finish().unwrap().into_inner(), 400, "link"),
        (zip_of(&[("a", b""), ("a/b", b"")]), 400, "cannot be extracted"),
        (zip_of(&[(".project/box.idf", b"x")]), 400, "only hidden"),
        (b"not a zip".to_vec(), 400, "cannot be read"),
        (liar, 400, "size that it states"),
        (bomb, 413, "20.00 MB"),
        (zip_of(&swarm), 413, "10000 files"),
    ] {
        let reply = upload(&mut ann, "p.zip", zip);
        assert_mentions(&reply["error"], &[words]);
        assert_eq!(reply["status"], status);
    }
    let left = files_under(site.path(".."))
        .into_iter()
        .filter(|path| !path.to_str().unwrap().contains("/.state/"));
    let mut left: Vec<_> = left.map(|path| path.file_name().unwrap().to_owned()).collect();
    left.sort();
    assert_eq!(left, [".user", "kept.txt", "server.log"]);
}

#[test]
fn uploads_and_copies_stay_within_their_limit_and_the_quota() {
    let site =
        Site::embedded().with("OSMCP_MAX_UPLOAD_BYTES", 50_000).with("OSMCP_QUOTA_BYTES", 110_000);
    let server = site.server();
    let [mut ann, mut bob] = ["ann", "bob"].map(|user| server.client(&site.token(user)));
    let unsized_body = |bytes: u64| Body::new(std::io::repeat(b'x').take(bytes));
    assert_mentions(
        ann.refused("request_upload", json!({ "filename": "a", "size_bytes": 50_001 })),
        &["limit of 50.00 kB"],
    );
    assert_eq!(upload(&mut ann, "a", unsized_body(50_001))["status"], 413);
    assert_eq!(upload(&mut ann, "a.txt", unsized_body(40_000))["size"], 40_000);
    let copy = ann.ok("copy_file", json!({ "file_path": "a.txt" }));
    assert_mentions(&upload(&mut ann, "b", vec![0; 20_000])["error"], &["quota", "delete_upload"]);
    assert_mentions(
        ann.refused("copy_file", json!({ "file_path": "a.txt", "destination": "more" })),
        &["quota"],
    );
    assert_eq!(upload(&mut bob, "b", vec![0; 20_000])["status"], 200);
    ann.ok("delete_upload", json!({ "name": copy["destination"] }));

    // An upload under way holds its room, and one that breaks off gives it back.
    let link = ann.ok("request_upload", json!({ "filename": "b" }));
    let mut connection = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    let path = &link["upload_url"].as_str().unwrap()[server.url.len()..];
    write!(
        connection,
        "PUT {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 40000\r\n\r\nhalf"
    )
    .unwrap();
    let mut has_room = || {
        ann.call("request_upload", json!({ "filename": "c", "size_bytes": 20_000 }))["ok"] == true
    };
    eventually("the room to be taken", || (!has_room()).then_some(()));
    drop(connection);
    eventually("the room to be given back", || has_room().then_some(()));
    assert_eq!(column(&ann.ok("list_uploads", json!({}))["uploads"], "name"), ["a.txt"]);
}

#[test]
fn stored_files_are_kept_all_or_none_and_no_folder_replaces_a_file() {
    let site = Site::embedded();
    let mut client = site.client();
    let file = |name: &str, contents: &[u8]| json!({ "name": name, "data": BASE64_STANDARD.encode(contents) });
    client.ok("store_files", json!({ "files": [file("office.idf", b"first")] }));
    for (other, words) in [
        (file("office.idf.zip", &zip_of(&[("office.idf", b"")])), "only one of them is a folder"),
        (file("b/new.csv", b""), "Two of the files"),
        (file("bad.zip", b"no"), "bad.zip"),
        (json!({ "name": "odd", "data": "%" }), "not base64"),
    ] {
        assert_mentions(
            client.refused("store_files", json!({ "files": [file("a/new.csv", b""), other] })),
            &[words],
        );
    }
    assert_eq!(
        files_under(site.path("../runs/uploads")),
        [site.path("../runs/uploads/office.idf")]
    );
}

#[test]
fn a_large_file_streams_both_ways() {
    let site = Site::embedded();
    let server = site.server();
    let mut ann = server.client(&site.token("ann"));
    let size = 300_000_000;
    assert_eq!(
        upload(&mut ann, "big", Body::sized(std::io::repeat(7).take(size), size))["size"],
        size
    );
    assert_eq!(
        download(&mut ann, json!({ "path": "big" })).copy_to(&mut std::io::sink()).unwrap(),
        size
    );
    let status = fs::read_to_string(format!("/proc/{}/status", server.process.0.id())).unwrap();
    let peak_kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    assert!(peak_kibibytes.unwrap().parse::<u64>().unwrap() < 100_000);
}

#[test]
fn the_command_line_runs_a_local_model_on_a_server_and_brings_the_results_back() {
    let lab = Site::embedded();
    let (server, laptop) = (lab.server(), Site::embedded());
    laptop.write("My box.idf", box_lit_from(r"..\data\lighting.csv"));
    laptop.write("data/lighting.csv", hourly("0.5"));
    laptop.write("My box.epw", chicago());
    let arguments = ["run", "My box.idf", "--server", &server.url, "--output", "results"];
    assert_mentions(laptop.cli(&arguments).stderr, &["401", "OSMCP_TOKEN"]);

    let laptop = laptop.with("OSMCP_TOKEN", lab.token("ann"));
    let finished = laptop.cli(&arguments);
    assert!(finished.succeeded, "{finished:?}");
    assert_mentions(
        &finished.stdout,
        &["My box: success", "15.77", "project/My box.epw", "project/results/"],
    );
    assert!(
        files_under(laptop.path("results")).iter().any(|path| path.ends_with("run/eplusout.sql"))
    );
    assert!(
        files_under(lab.path("../runs/ann/uploads")).is_empty() && !laptop.path("../runs").exists()
    );
    assert_mentions(laptop.cli(&arguments).stdout, &["from the cache"]);
}
