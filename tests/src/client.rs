//! A small MCP client over stdio, which checks the form of all that it receives.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::{PATIENCE, Process};

/// Dropping it kills the server.
pub struct Client {
    server: Process,
    lines: Receiver<String>,
    last_id: u64,
    /// The progress notifications of the last request.
    pub progress: Vec<Value>,
}

impl Client {
    pub fn start(mut command: Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = channel();
        let stdout = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut client = Self { server: Process(server), lines, last_id: 0, progress: Vec::new() };
        let about = json!({ "name": "bem-tests", "version": "0" });
        client.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about }),
        );
        client.notify("notifications/initialized", json!({}));
        client
    }

    pub fn pid(&self) -> u32 {
        self.server.0.id()
    }

    pub fn send_line(&mut self, line: &str) {
        self.server.0.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_line(
            &json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string(),
        );
    }

    /// Sends a request without waiting, and returns its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.progress.clear();
        self.send_line(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params })
                .to_string(),
        );
        self.last_id
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        loop {
            let line = self.lines.recv_timeout(PATIENCE).expect("the server stopped answering");
            let mut message: Value =
                serde_json::from_str(&line).expect("stdout carries only JSON-RPC");
            assert_eq!(message["jsonrpc"], "2.0");
            if message["method"] == "notifications/progress" {
                self.progress.push(message["params"].take());
            } else if message["id"] == id {
                assert!(message["error"].is_null(), "{message}");
                return message["result"].take();
            }
        }
    }

    /// The reply, whether or not it is `ok`.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let meta = json!({ "progressToken": self.last_id + 1 });
        let mut result = self
            .request("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": meta }));
        let reply = result["structuredContent"].take();
        assert_eq!(
            serde_json::from_str::<Value>(result["content"][0]["text"].as_str().unwrap()).unwrap(),
            reply
        );
        assert_eq!(reply["ok"], result["isError"] != true);
        reply
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments);
        assert_eq!(reply["ok"], true, "{tool}: {reply:#}");
        reply
    }

    /// The words of a failure, after its code if it has one.
    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments);
        assert_eq!(reply["ok"], false, "{tool}: {reply:#}");
        [&reply["error"], &reply["message"]].map(|text| text.as_str().unwrap_or_default()).join(" ")
    }

    /// Calls a tool that takes only the run.
    #[track_caller]
    pub fn about(&mut self, tool: &str, run: &Value) -> Value {
        self.ok(tool, json!({ "run_id": run["run_id"] }))
    }

    /// The run, once it has ended.
    #[track_caller]
    pub fn wait(&mut self, run: &Value) -> Value {
        let mut status =
            self.ok("get_run_status", json!({ "run_id": run["run_id"], "wait_seconds": 1800 }));
        assert_eq!(status["wait_exhausted"], false);
        status["run"].take()
    }

    /// The run, whatever its end.
    #[track_caller]
    pub fn run(&mut self, arguments: Value) -> Value {
        let submitted = self.ok("run_simulation", arguments);
        self.wait(&submitted)
    }

    /// The run, which must succeed.
    #[track_caller]
    pub fn simulate(&mut self, arguments: Value) -> Value {
        let run = self.run(arguments);
        assert_eq!(run["status"], "success", "{run:#}");
        run
    }

    /// Closes stdin as a host does. Returns whether the server then ended cleanly.
    pub fn close(mut self) -> bool {
        self.server.0.stdin = None;
        crate::eventually("the server to exit", || self.server.0.try_wait().unwrap()).success()
    }
}
