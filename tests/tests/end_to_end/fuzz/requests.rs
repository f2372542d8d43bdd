//! What the server reads of a request by itself: its link, its headers and a resource's address.

use bem_document::text;
use reqwest::Method;

use super::fuzz;
use crate::fixtures::*;

#[test]
fn links_headers_and_addresses() {
    let site = Site::embedded();
    let (server, token, web) = (site.server(), site.token("ann"), web());
    let link = server.client(&token).ok("request_upload", json!({ "filename": "a.idf" }));
    let link = &link["upload_url"].as_str().unwrap()[server.url.len() + 1..];
    let read = |uri| {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": { "uri": uri } });
        format!(
            "POST mcp\nHost: localhost:8000\nAuthorization: Bearer {token}\nMcp-Session-Id: 1\n\
             Content-Type: application/json\nAccept: application/json, text/event-stream\n\n{message}"
        )
    };
    let samples = [
        format!("PUT {link}\nHost: 127.0.0.1:8000\n\nVersion, 25.2;"),
        read("idfkit://schema/Output%3AMeter"),
        read("idfkit://model/objects/Zone/Room%201/2"),
        read("bem://views/01a2e22b5e2e70b4b36e89414cd78a2f"),
        read("skill://simulate/SKILL.md"),
    ];
    let send = |request: &str| {
        let (head, body) = request.split_once("\n\n")?;
        let (method, path) = head.lines().next()?.split_once(' ')?;
        // The slash keeps a damaged path on this server.
        let request = web.request(method.parse::<Method>().ok()?, format!("{}/{path}", server.url));
        let headers = head.lines().skip(1).filter_map(|line| line.split_once(": "));
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        let response = request.body(body.to_owned()).send().ok()?;
        Some((response.status(), response.text().ok()?))
    };
    fuzz("request", 4, &samples, |bytes| {
        let Some((status, answer)) = send(&text(bytes)) else { return false };
        assert!(!status.is_server_error() && !answer.contains("hit a bug"), "{status}: {answer}");
        status.is_success()
    });
    assert!(!server.log().contains("panicked"), "{}", server.log());
}
