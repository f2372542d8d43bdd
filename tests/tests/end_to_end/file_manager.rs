//! The upload page, in a real browser.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;

use nix::sys::signal::killpg;
use nix::unistd::Pid;

use crate::fixtures::*;

/// A request's path and body.
fn read_request(connection: &TcpStream) -> Option<(String, Value)> {
    let mut reader = BufReader::new(connection);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    Some((head.first()?.split(' ').nth(1)?.into(), body))
}

#[test]
fn a_user_adds_and_deletes_files_on_the_page() {
    let site = Site::embedded();
    let server = site.server();
    let mut ann = server.client(&site.token("ann"));
    ann.ok("store_files", json!({ "files": [{ "name": "old.epw", "size": 2, "type": "text/plain", "data": "aGk=" }] }));
    let tools = ann.request("tools/list", json!({}))["tools"].take();
    let uri = &list(&tools).iter().find(|tool| tool["name"] == "file_manager").unwrap()["_meta"]["ui"]
        ["resourceUri"];
    let page = ann.request("resources/read", json!({ "uri": uri }))["contents"][0].take();
    assert_eq!(page["mimeType"], "text/html;profile=mcp-app");

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut browser = Command::new("chromium");
    // It may resolve no name, so it reaches nothing but the test's own host.
    browser.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--remote-debugging-port=0",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]);
    browser
        .arg(format!("--user-data-dir={}", site.path("../browser").display()))
        .arg(format!("http://{}/", listener.local_addr().unwrap()));
    let browser = Process(
        browser
            .process_group(0)
            .stderr(Stdio::null())
            .spawn()
            .expect("the tests need chromium on PATH"),
    );
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            let sender = sender.clone();
            std::thread::spawn(move || {
                read_request(&connection).map(|request| sender.send((connection, request)).is_ok())
            });
        }
    });
    let seen = loop {
        let Ok((mut connection, (path, body))) = requests.recv_timeout(PATIENCE) else {
            break Value::Null;
        };
        let answer = match path.as_str() {
            "/" => include_str!("../../data/app_host.html").into(),
            "/app" => page["text"].as_str().unwrap().into(),
            "/call" => ann.request("tools/call", body).to_string(),
            "/done" => break body,
            _ => String::new(),
        };
        _ = write!(connection, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{answer}");
    };
    killpg(Pid::from_raw(browser.0.id() as i32), Signal::SIGKILL).unwrap();

    let hostile = "<img src=x onerror=alert(1)>.idf";
    assert_eq!(list(&seen["heard"])[..2], ["ui/initialize", "ui/notifications/initialized"]);
    assert_eq!(seen["stored"], json!([hostile, "empty.csv", "old.epw"]));
    assert_eq!((&seen["left"], &seen["images"]), (&json!([hostile, "empty.csv"]), &json!(0)));
    assert_mentions(&seen["error"], &["zip cannot be read"]);
    assert_eq!(fs::read(site.path("../runs/ann/uploads").join(hostile)).unwrap(), [0, 255, 10]);
}
