//! A user over HTTP sees only their own runs, files and cache, and what is shared.

use std::io::{BufRead, BufReader};

use crate::fixtures::*;

#[test]
fn another_users_run_is_unknown_and_their_result_is_not_reused() {
    let site = Site::embedded();
    let server = site.server();
    let [mut ann, mut bob] = ["ann", "bob"].map(|user| server.client(&site.token(user)));
    let arguments = uploaded(&mut ann, "box.idf", BOX);
    let run = ann.simulate(arguments.clone());
    assert!(run_file(&run, "").starts_with(site.path("../runs/ann")));

    let (hers, nobodys) = (run["run_id"].as_str().unwrap(), "0".repeat(32));
    let tools = bob.request("tools/list", json!({}))["tools"].take();
    let about_a_run: Vec<_> = list(&tools)
        .iter()
        .filter(|tool| tool["inputSchema"]["properties"]["run_id"].is_object())
        .collect();
    assert!(about_a_run.len() >= 11);
    for tool in about_a_run {
        let [real, unknown] = [hers, &nobodys].map(|id| {
            bob.refused(tool["name"].as_str().unwrap(), json!({ "run_id": id })).replace(id, "")
        });
        assert_eq!(real, unknown);
    }
    assert_eq!(bob.ok("list_runs", json!({}))["count"], 0);
    assert_eq!(
        bob.ok("cleanup_runs", json!({ "older_than_days": 0, "dry_run": false }))["count"],
        0
    );

    let his = uploaded(&mut bob, "box.idf", BOX);
    assert_eq!([&bob.simulate(his)["cached"], &ann.simulate(arguments)["cached"]], [false, true]);
}

#[test]
fn no_path_leads_to_another_users_files_even_if_a_shared_folder_holds_them() {
    let site = Site::redis();
    let everything = site.path("..");
    let site = site.with("OSMCP_ALLOWED_ROOTS", everything.display());
    let server = site.server();
    let [mut ann, mut bob] = ["ann", "bob"].map(|user| server.client(&site.token(user)));
    let secret = upload(&mut ann, "private.csv", hourly("1"))["path"].take();
    let arguments = uploaded(&mut ann, "private.idf", box_lit_from("private.csv"));
    ann.ok("run_simulation", arguments);
    let blob = files_under(site.path("../blobs/blake3")).remove(0);

    for path in [
        secret.clone(),
        json!("../ann/uploads/private.csv"),
        json!(site.path("../runs/ann/none")),
        json!(blob),
    ] {
        for (tool, argument) in [
            ("read_file", "file_path"),
            ("copy_file", "file_path"),
            ("request_download", "path"),
            ("list_files", "directory"),
            ("delete_upload", "name"),
        ] {
            assert_mentions(bob.refused(tool, json!({ argument: path })), &["not allowed"]);
        }
        let reaching = uploaded(
            &mut bob,
            "reach.idf",
            box_lit_from(&path.as_str().unwrap().replace("../", "../../")),
        );
        assert_mentions(bob.refused("run_simulation", reaching), &["not allowed"]);
    }
    let listing =
        bob.ok("list_files", json!({ "directory": everything, "max_depth": 0, "max_results": 0 }));
    let searching = bob.refused("read_file", json!({ "file_path": "private.cs" }));
    let copy =
        bob.ok("copy_file", json!({ "file_path": site.write("../inputs/shared.txt", "ours") }));
    assert!(
        !format!("{listing}{searching}").contains("private.csv")
            && copy["destination"].to_string().contains("/runs/bob/")
    );

    // What is shared is read-only, and is not theirs to delete.
    for destination in [site.path("../inputs/new"), site.path("new"), site.path("../runs/ann/new")]
    {
        assert_mentions(
            bob.refused(
                "copy_file",
                json!({ "file_path": "shared.txt", "destination": destination }),
            ),
            &["invalid_destination"],
        );
    }
    for name in [site.path("../inputs/shared.txt"), site.path("../runs/bob"), "uploads/..".into()] {
        bob.refused("delete_upload", json!({ "name": name }));
    }
    assert_eq!(ann.ok("read_file", json!({ "file_path": "shared.txt" }))["text"], "ours");
    assert_eq!(
        ann.ok("read_file", json!({ "file_path": "uploads/private.csv" }))["file_path"],
        secret
    );
}

#[test]
fn the_servers_working_directory_is_not_shared() {
    let site = Site::embedded();
    let (server, file) = (site.server(), site.write("settings.txt", "the operator's"));
    assert_mentions(
        server.client(&site.token("ann")).refused("read_file", json!({ "file_path": file })),
        &["not allowed", "request_upload"],
    );
}

#[test]
fn an_event_stream_takes_messages_only_from_its_own_user() {
    let site = Site::embedded();
    let (server, ann) = (site.server(), site.token("ann"));
    let mut events =
        BufReader::new(web().get(format!("{}/sse", server.url)).bearer_auth(&ann).send().unwrap())
            .lines();
    let endpoint = events
        .find_map(|line| Some(format!("{}/{}", server.url, line.unwrap().strip_prefix("data: ")?)))
        .unwrap();
    let post = |token: &str| {
        web()
            .post(&endpoint)
            .bearer_auth(token)
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }))
            .send()
            .unwrap()
            .status()
    };
    assert_eq!([post(&site.token("bob")), post(&ann)], [404, 202]);
    drop(events);
    eventually("the session to end with its stream", || (post(&ann) == 404).then_some(()));
}
