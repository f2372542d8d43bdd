//! One user's thread, and what the users have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use bem_tests::{Client, PATIENCE, web};
use serde_json::{Value, json};

use crate::activities::ACTIVITIES;
use crate::cluster::Cluster;

/// For every process to notice that Redis is back.
const RECOVERY: Duration = Duration::from_secs(5);

pub struct Shared {
    pub url: String,
    /// Until when a call may fail for want of Redis.
    excused_until: Mutex<Instant>,
    waiting: AtomicUsize,
    counts: Mutex<BTreeMap<&'static str, usize>>,
    accepted: Mutex<BTreeSet<String>>,
    faults: Mutex<Vec<String>>,
}

impl Shared {
    pub fn new(cluster: &Cluster) -> Self {
        Self {
            url: cluster.server.url.clone(),
            excused_until: Instant::now().into(),
            waiting: 0.into(),
            counts: Mutex::default(),
            accepted: Mutex::default(),
            faults: Mutex::default(),
        }
    }

    pub fn during_an_outage(&self, outage: impl FnOnce()) {
        *self.excused_until.lock().unwrap() = Instant::now() + PATIENCE;
        outage();
        *self.excused_until.lock().unwrap() = Instant::now() + RECOVERY;
    }

    pub fn is_waiting_for_a_job(&self) -> bool {
        self.waiting.load(Ordering::Relaxed) > 0
    }

    pub fn count(&self, what: &'static str) {
        *self.counts.lock().unwrap().entry(what).or_default() += 1;
    }

    pub fn accepted(&self) -> BTreeSet<String> {
        self.accepted.lock().unwrap().clone()
    }

    /// Prints what was done, and returns what went wrong.
    pub fn report(&self) -> Vec<String> {
        self.counts.lock().unwrap().iter().for_each(|(what, count)| println!("{count:>7} {what}"));
        self.faults.lock().unwrap().clone()
    }
}

pub struct User<'a> {
    pub shared: &'a Shared,
    pub random: fastrand::Rng,
    pub token: String,
    name: &'static str,
    client: Client,
}

impl<'a> User<'a> {
    pub fn new(
        cluster: &Cluster,
        shared: &'a Shared,
        name: &'static str,
        random: fastrand::Rng,
    ) -> Self {
        let token = cluster.site.token(name);
        Self { shared, random, client: cluster.server.client(&token), token, name }
    }

    /// Does one thing, in a new session, as most conversations are short.
    pub fn act(&mut self) {
        let weighted = ACTIVITIES.iter().flat_map(|it| std::iter::repeat_n(it, it.weight));
        let activity = self.random.choice(weighted.collect::<Vec<_>>()).unwrap();
        self.shared.count(activity.name);
        let ended = catch_unwind(AssertUnwindSafe(|| {
            self.client = Client::over_http(format!("{}/mcp", self.shared.url), &self.token);
            (activity.act)(self);
        }));
        if let Err(panic) = ended {
            let words = panic.downcast_ref::<String>().map_or("", String::as_str);
            let words = bem_document::clipped(words, 600);
            let fault = format!("{}, {}: {words}", self.name, activity.name);
            self.shared.faults.lock().unwrap().push(fault);
        }
    }

    /// Calls again while Redis is down, as the refusal tells a user to. Nothing else may fail.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        loop {
            self.shared.count("calls");
            let (began, reply) = (Instant::now(), self.client.call(tool, arguments.clone()));
            if reply["ok"] == true {
                return reply;
            }
            let words = reply.to_string();
            let is_excused = began < *self.shared.excused_until.lock().unwrap()
                && (words.contains("Redis") || words.contains("No worker"));
            assert!(is_excused, "{tool}: {reply}");
            self.shared.count("calls refused while Redis was down");
            std::thread::sleep(Duration::from_secs(1));
        }
    }

    /// Starts a run or a study, and returns the arguments that name it.
    #[track_caller]
    pub fn submit(&mut self, tool: &str, arguments: Value) -> Value {
        let key = if tool == "run_study" { "study_id" } else { "run_id" };
        let id = self.ok(tool, arguments)[key].take();
        self.shared.accepted.lock().unwrap().insert(id.as_str().unwrap().into());
        json!({ key: id })
    }

    /// A call that lasts as long as a job, which a fault can then hit.
    pub fn waiting(&mut self, tool: &str, arguments: Value) -> Value {
        self.shared.waiting.fetch_add(1, Ordering::Relaxed);
        let reply = catch_unwind(AssertUnwindSafe(|| self.ok(tool, arguments)));
        self.shared.waiting.fetch_sub(1, Ordering::Relaxed);
        reply.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Returns its path on the server.
    pub fn upload(&mut self, name: &str, contents: String) -> Value {
        let link = self.ok("request_upload", json!({ "filename": name }));
        let response = web().put(link["upload_url"].as_str().unwrap()).body(contents).send();
        response.unwrap().error_for_status().unwrap().json::<Value>().unwrap()["path"].take()
    }

    pub fn download(&mut self, what: Value) -> Vec<u8> {
        let link = self.ok("request_download", what);
        let response = web().get(link["download_url"].as_str().unwrap()).send();
        response.unwrap().error_for_status().unwrap().bytes().unwrap().into()
    }
}
