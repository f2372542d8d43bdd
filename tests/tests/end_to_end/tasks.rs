//! The tasks extension.

use crate::fixtures::*;

fn capabilities() -> Value {
    json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } })
}

/// The parameters as the sessionless protocol has them.
fn sessionless(params: Value) -> Value {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "bem-tests", "version": "0" },
        "io.modelcontextprotocol/clientCapabilities": capabilities(),
    });
    and(params, json!({ "_meta": meta }))
}

/// Returns the whole response.
fn request(server: &Server, token: &str, method: &str, params: Value) -> Value {
    let name = params.get("name").unwrap_or(&params["taskId"]).as_str().unwrap().to_owned();
    let message =
        json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": sessionless(params) });
    let request =
        server.post(&message).bearer_auth(token).header("MCP-Protocol-Version", "2026-07-28");
    request.header("Mcp-Method", method).header("Mcp-Name", name).send().unwrap().json().unwrap()
}

#[test]
fn a_simulation_is_a_task_that_outlives_the_server_and_is_its_users_alone() {
    let site = Site::embedded();
    let (server, token) = (site.server(), site.token("ann"));
    let mut plain = server.client(&token);
    let mut begin = |name, text: String| {
        let call =
            json!({ "name": "run_simulation", "arguments": uploaded(&mut plain, name, text) });
        let task = request(&server, &token, "tools/call", call)["result"].take();
        assert_eq!([&task["resultType"], &task["status"]], ["task", "working"], "{task}");
        json!({ "taskId": task["taskId"] })
    };
    let [slow, good, bad] = [
        ("slow.idf", slow_box()),
        ("good.idf", BOX.into()),
        ("bad.idf", box_with("Lamps, Room", "Lamps, Hall")),
    ]
    .map(|(name, text)| begin(name, text));

    let server = server.restart(&site);
    for method in ["tasks/get", "tasks/cancel"] {
        assert_eq!(
            request(&server, &site.token("bob"), method, slow.clone())["error"]["code"],
            -32602
        );
    }
    assert_eq!(request(&server, &token, "tasks/get", slow.clone())["result"]["status"], "working");
    assert_eq!(
        request(&server, &token, "tasks/cancel", slow.clone())["result"]["resultType"],
        "complete"
    );
    let [slow, good, bad] = [slow, good, bad].map(|task| {
        let get = || request(&server, &token, "tasks/get", task.clone())["result"].take();
        eventually("the task to end", || Some(get()).filter(|task| task["status"] != "working"))
    });
    assert_eq!(
        [&slow["status"], &good["status"], &bad["status"]],
        ["cancelled", "completed", "completed"]
    );
    assert_eq!([&good["result"]["isError"], &bad["result"]["isError"]], [false, true]);
    assert_mentions(&bad["result"]["structuredContent"]["error"], &["HALL"]);
    assert_eq!(lighting(&mut plain, &good["result"]["structuredContent"]), LIGHTING_GJ);
}

#[test]
fn over_stdio_too_but_not_for_an_answered_call_or_in_an_earlier_revision() {
    let site = Site::embedded();
    let mut client = Client::start_declaring(site.command("bem-mcp"), capabilities());
    let arguments = model(&site, "box.idf", BOX);
    let call = |arguments| sessionless(json!({ "name": "run_simulation", "arguments": arguments }));
    let task = client.request("tools/call", call(arguments.clone()));
    let get = sessionless(json!({ "taskId": task["taskId"] }));
    eventually("the task to end", || {
        (client.request("tasks/get", get.clone())["status"] == "completed").then_some(())
    });
    let repeat = client.request("tools/call", call(arguments.clone()));
    assert_eq!(repeat["structuredContent"]["cached"], true);
    assert_eq!(client.request("tools/call", call(json!({})))["isError"], true);

    let plain = client.ok("run_simulation", and(arguments, json!({ "cache": false })));
    assert!(plain["run"]["ended_at"].is_null());
}
