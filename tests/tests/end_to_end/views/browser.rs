//! Headless Chromium with no network, driven through the pipe of its DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use nix::sys::signal::killpg;
use nix::unistd::Pid;

use crate::fixtures::*;

/// Every page gets these, for the tests' own scripts.
const HELPERS: &str = r#"
    window.$ = selector => document.querySelector(selector);
    window.texts = selector => [...document.querySelectorAll(selector)].map(it => it.textContent);
    window.set = (name, value) => {
        const control = $(`[name=${name}]`);
        control.value = value;
        ["input", "change"].forEach(type => control.dispatchEvent(new Event(type)));
    };"#;

pub struct Browser {
    process: Process,
    messages: Receiver<Value>,
    session: Value,
    last_id: u64,
    /// Errors, dialogs and requests that would leave the computer.
    faults: Vec<Value>,
}

impl Browser {
    pub fn start(site: &Site) -> Self {
        let mut command = Command::new("sh");
        // It takes commands on its descriptor 3 and answers on 4. It draws 3D with no graphics card.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.args([
            "--headless",
            "--no-sandbox",
            "--remote-debugging-pipe",
            "--window-size=1100,900",
        ]);
        command.args(["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]);
        command.args(["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]);
        command.arg(format!("--user-data-dir={}", site.path("../browser").display()));
        command.arg("about:blank").process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Process(command.spawn().unwrap());
        let (answers, (sender, messages)) = (process.0.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            let mut all = BufReader::new(answers).split(0).map_while(Result::ok);
            all.try_for_each(|message| sender.send(serde_json::from_slice(&message).unwrap()))
        });
        let mut browser =
            Self { process, messages, session: Value::Null, last_id: 0, faults: Vec::new() };
        let target = browser.send("Target.createTarget", json!({ "url": "about:blank" }));
        browser.session = browser
            .send("Target.attachToTarget", and(target, json!({ "flatten": true })))["sessionId"]
            .take();
        for domain in ["Runtime", "Log", "Page", "Network"] {
            browser.send(&format!("{domain}.enable"), json!({}));
        }
        // Times on the charts must not follow the reader's zone.
        browser.send("Emulation.setTimezoneOverride", json!({ "timezoneId": "Asia/Tokyo" }));
        browser.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": HELPERS }));
        browser
    }

    pub fn send(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method, "params": params });
        if self.session.is_string() {
            command["sessionId"] = self.session.clone();
        }
        let pipe = self.process.0.stdin.as_mut().unwrap();
        pipe.write_all(format!("{command}\0").as_bytes()).expect("the tests need chromium on PATH");
        loop {
            let mut message =
                self.messages.recv_timeout(PATIENCE).expect("chromium is on PATH, and answers");
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            let (event, about) =
                (message["method"].as_str().unwrap_or_default(), &message["params"]);
            let scheme = about["request"]["url"].as_str().and_then(|url| url.split(':').next());
            assert_ne!(event, "Page.javascriptDialogOpening", "{message}");
            if event == "Runtime.exceptionThrown"
                || [&about["type"], &about["entry"]["level"]].contains(&&json!("error"))
                || scheme.is_some_and(|scheme| !["file", "data", "blob"].contains(&scheme))
            {
                self.faults.push(message);
            }
        }
    }

    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        let params = json!({ "expression": script, "awaitPromise": true, "returnByValue": true });
        let mut result = self.send("Runtime.evaluate", params);
        assert!(result["exceptionDetails"].is_null(), "{script}: {result:#}");
        assert_eq!(self.faults, [] as [Value; 0]);
        result["result"]["value"].take()
    }

    /// Waits until a script gives something true.
    pub fn until(&mut self, script: &str) {
        eventually(script, || (self.eval(&format!("Boolean({script})")) == true).then_some(()));
    }

    pub fn open(&mut self, path: &str) {
        self.eval("document.body?.removeAttribute('data-state')");
        self.send("Page.navigate", json!({ "url": format!("file://{path}") }));
        self.until("document.body?.dataset.state");
    }

    /// With the mouse, in the middle of an element.
    pub fn click(&mut self, selector: &str) {
        let middle = format!(
            "{{ const it = $('{selector}').getBoundingClientRect(); ({{ x: it.x + it.width / 2, y: it.y + it.height / 2 }}) }}"
        );
        let place = self.eval(&middle);
        let press = json!({ "button": "left", "clickCount": 1 });
        for (kind, more) in
            [("mouseMoved", json!({})), ("mousePressed", press.clone()), ("mouseReleased", press)]
        {
            self.send(
                "Input.dispatchMouseEvent",
                and(and(place.clone(), more), json!({ "type": kind })),
            );
            self.eval(
                "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))",
            );
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = killpg(Pid::from_raw(self.process.0.id() as i32), Signal::SIGKILL);
    }
}
