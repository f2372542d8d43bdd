//! A Redis, a blob store and real workers, with the test in the frontend's place.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bem_jobs::spec::{File, Inputs, Job, LOG, Outcome, Period, Simulate};
use bem_jobs::{BlobStore, JobId, Limits, Queue, State, Status, codec};
use bem_worker::Stores;
use tokio::runtime::Runtime;

use crate::fixtures::*;

pub struct Lab {
    pub stores: Stores,
    runtime: Runtime,
    redis: Option<Process>,
    pub site: Site,
}

impl Lab {
    /// Its workers have these settings. Leases are short, but outlast a busy machine's delays.
    pub fn with(settings: &[(&str, &str)]) -> Self {
        let (site, runtime) = (Site::embedded(), Runtime::new().unwrap());
        let (redis, blobs) = (redis_url(&site.path("../redis")), site.path("../blobs"));
        let stores = runtime.block_on(async {
            let queue = bem_jobs::open_redis(&redis, Limits::default()).await.unwrap();
            Stores { queue, blobs: BlobStore::from_folder(&blobs).await.unwrap() }
        });
        let site = site
            .with("OSMCP_REDIS_URL", redis)
            .with("OSMCP_BLOB_URL", format!("file://{}", blobs.display()))
            .with("OSMCP_LEASE_SECONDS", 4)
            .with("OSMCP_DRAIN_SECONDS", 0)
            .with("OSMCP_LOG_FORMAT", "json")
            .with("OSMCP_METRICS_ADDR", "127.0.0.1:0");
        let site = settings.iter().fold(site, |site, (name, value)| site.with(name, value));
        let mut lab = Self { stores, runtime, redis: None, site };
        lab.start_redis();
        lab
    }

    pub fn start() -> Self {
        Self::with(&[])
    }

    pub fn start_redis(&mut self) {
        let mut command = Command::new("redis-server");
        command.args(["--port", "0", "--save", "", "--appendonly", "yes", "--unixsocket", "redis"]);
        let server = command.current_dir(self.site.path("..")).stdout(Stdio::null()).spawn();
        self.redis = Some(Process(server.expect("the tests need redis-server on PATH")));
        eventually("Redis to start", || self.runtime.block_on(self.queue().workers()).ok());
    }

    pub fn kill_redis(&mut self) {
        self.redis = None;
    }

    pub fn redis<T: redis::FromRedisValue>(&self, words: &[&str]) -> T {
        let client = redis::Client::open(self.site.variable("OSMCP_REDIS_URL")).unwrap();
        redis::cmd(words[0]).arg(&words[1..]).query(&mut client.get_connection().unwrap()).unwrap()
    }

    pub fn queue(&self) -> &dyn Queue {
        &*self.stores.queue
    }

    /// For the jobs submitted from now on.
    pub fn set_limits(&mut self, limits: Limits) {
        self.stores.queue =
            self.ok(bem_jobs::open_redis(self.site.variable("OSMCP_REDIS_URL"), limits));
    }

    pub fn run<T>(&self, call: impl Future<Output = T>) -> T {
        self.runtime.block_on(call)
    }

    #[track_caller]
    pub fn ok<T, E: std::fmt::Debug>(&self, call: impl Future<Output = Result<T, E>>) -> T {
        self.run(call).unwrap()
    }

    pub fn worker(&self) -> Worker {
        self.worker_from(self.site.command("bem-worker"))
    }

    /// A worker that reaches Redis through a cable which the test can cut.
    pub fn worker_on_a_cable(&self) -> (Worker, Arc<Cable>) {
        let (path, mut command) = (self.site.path("../cable"), self.site.command("bem-worker"));
        let cable = Cable::lay(&path, &self.site.path("../redis"));
        command.env("OSMCP_REDIS_URL", redis_url(&path));
        (self.worker_from(command), cable)
    }

    /// Returns once it is ready.
    pub fn worker_from(&self, mut command: Command) -> Worker {
        let log = tempfile::NamedTempFile::new().unwrap();
        let process = Process(command.stderr(log.reopen().unwrap()).spawn().unwrap());
        let mut worker = Worker { process, name: String::new(), log };
        worker.name = eventually("the worker to start", || {
            let alive = worker.process.0.try_wait().unwrap().is_none();
            assert!(alive, "{}", worker.whole_log());
            Some(worker.logged("worker ready").first()?["name"].as_str()?.into())
        });
        worker
    }

    /// Submits a probe of content that no other job has.
    pub fn try_probe(&self, tenant: &str, id: JobId) -> anyhow::Result<JobId> {
        self.run(async {
            let job = Job::Probe(self.stores.put_bytes_for(id, id.to_string()).await?);
            self.stores.submit(id, tenant, job.requires(), &job).await.map(|()| id)
        })
    }

    pub fn probe(&self, tenant: &str) -> JobId {
        self.try_probe(tenant, JobId::new()).unwrap()
    }

    /// Stores an IDF and Chicago's weather for a job.
    pub fn inputs(&self, id: JobId, idf: &str) -> Inputs {
        let weather = fs::File::open(example("weather").join(CHICAGO)).unwrap();
        let blob = self.ok(self.stores.put_bytes_for(id, idf.to_owned()));
        Inputs {
            model: File { name: "in.idf".into(), blob },
            weather: Some(self.ok(self.stores.put_for(id, weather))),
            companions: Vec::new(),
            period: Period::AsSaved,
            engine_build: engines().energyplus().unwrap().remove(0).build,
            sdk_build: None,
        }
    }

    /// Submits a simulation, which by default may use the cache.
    pub fn simulate_with(
        &self,
        tenant: &str,
        idf: &str,
        change: impl FnOnce(&mut Simulate),
    ) -> JobId {
        let id = JobId::new();
        let mut job =
            Simulate { inputs: self.inputs(id, idf), timeout_seconds: None, use_cache: true };
        change(&mut job);
        let job = Job::Simulate(job);
        self.ok(self.stores.submit(id, tenant, job.requires(), &job));
        id
    }

    pub fn simulate(&self, tenant: &str, idf: &str) -> JobId {
        self.simulate_with(tenant, idf, |_| {})
    }

    pub fn status(&self, id: JobId) -> Status {
        self.ok(self.queue().status(id)).expect("the queue has lost a job")
    }

    /// The first status that is as `wanted`. A job that ends otherwise fails the test.
    #[track_caller]
    pub fn until(&self, id: JobId, wanted: impl Fn(&Status) -> bool) -> Status {
        let mut status = self.status(id);
        while !wanted(&status) {
            assert!(!status.state.is_finished(), "{:?}", Status { outcome: None, ..status });
            let next = self.ok(self.queue().wait(id, status.revision, PATIENCE)).unwrap();
            assert_ne!(next.revision, status.revision, "stuck: {status:?}");
            status = next;
        }
        status
    }

    /// The engine's process id, once this worker has it running.
    #[track_caller]
    pub fn engine(&self, id: JobId, worker: &Worker) -> u32 {
        let pid = |status: &Status| status.progress.as_ref()?.pid;
        let running =
            |status: &Status| status.worker.as_ref() == Some(&worker.name) && pid(status).is_some();
        pid(&self.until(id, running)).unwrap()
    }

    /// The outcome of a job that must succeed, and all of whose files must be in the store.
    #[track_caller]
    pub fn outcome(&self, id: JobId) -> Outcome {
        let status = self.until(id, |status| status.state == State::Succeeded);
        let outcome: Outcome = codec::decode(&status.outcome.unwrap()).unwrap();
        assert!(!outcome.files.is_empty());
        for file in &outcome.files {
            assert!(self.ok(self.stores.blobs.contains(file.blob)), "{file:?}");
        }
        outcome
    }

    /// The reason of a job that must fail.
    #[track_caller]
    pub fn failure(&self, id: JobId) -> String {
        self.until(id, |status| status.state == State::Failed).reason.unwrap()
    }

    pub fn log(&self, id: JobId) -> String {
        self.ok(self.queue().logs(id, LOG, 0, usize::MAX)).lines.join("\n")
    }

    pub fn blob_count(&self) -> usize {
        self.ok(self.stores.blobs.list()).len()
    }

    /// Redis's keys, but for those that an empty queue has too.
    pub fn keys(&self) -> Vec<String> {
        let mut keys: Vec<String> = self.redis(&["KEYS", "*"]);
        keys.retain(|key| key != "bem:format" && key != "bem:sequence");
        keys
    }

    pub fn until_no_worker_is_announced(&self) {
        eventually("announcements to run out", || {
            self.ok(self.queue().workers()).is_empty().then_some(())
        });
    }
}

fn redis_url(socket: &Path) -> String {
    format!("redis+unix://{}", socket.display())
}

pub struct Worker {
    pub process: Process,
    pub name: String,
    log: tempfile::NamedTempFile,
}

impl Worker {
    pub fn end(&mut self, by: Signal) {
        signal(self.process.0.id(), by);
        assert_eq!(self.process.0.wait().unwrap().success(), by == Signal::SIGTERM);
    }

    pub fn whole_log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// Its log's whole lines with this message.
    pub fn logged(&self, message: &str) -> Vec<Value> {
        let log = self.whole_log();
        let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let lines = lines.map(|line| serde_json::from_str::<Value>(line).expect(line));
        lines.filter(|line| line["message"] == message).collect()
    }

    pub fn page(&self, path: &str) -> String {
        let address = self.logged("serving metrics")[0]["address"].take();
        let response = web().get(format!("http://{}{path}", address.as_str().unwrap())).send();
        response.unwrap().error_for_status().unwrap().text().unwrap()
    }

    #[track_caller]
    pub fn metric(&self, series: &str) -> f64 {
        let page = self.page("/metrics");
        let value = page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("no {series} in {page}")).parse().unwrap()
    }

    /// How many attempts of a lane have ended so, once none is running.
    pub fn attempts(&self, lane: &str, outcome: &str) -> f64 {
        let busy = format!("bem_slots_busy{{lane=\"{lane}\"}}");
        eventually("the slots to be free", || (self.metric(&busy) == 0.0).then_some(()));
        self.metric(&format!("bem_job_run_seconds_count{{lane=\"{lane}\",outcome=\"{outcome}\"}}"))
    }
}

/// A proxy that can hang up in place of passing a request on.
#[derive(Default)]
pub struct Cable {
    trigger: Mutex<Option<&'static str>>,
    has_hung_up: AtomicBool,
}

impl Cable {
    fn lay(from: &Path, to: &Path) -> Arc<Self> {
        let (listener, to) = (UnixListener::bind(from).unwrap(), to.to_owned());
        let cable = Arc::new(Self::default());
        let shared = cable.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (server, cable) = (UnixStream::connect(&to).unwrap(), shared.clone());
                let [mut replies, mut back] =
                    [&server, &client].map(|end| end.try_clone().unwrap());
                std::thread::spawn(move || std::io::copy(&mut replies, &mut back));
                std::thread::spawn(move || cable.pass(client, server));
            }
        });
        cable
    }

    fn pass(&self, mut client: UnixStream, mut server: UnixStream) {
        let mut request = vec![0; 1 << 20];
        while let Ok(length @ 1..) = client.read(&mut request) {
            let text = String::from_utf8_lossy(&request[..length]);
            if self.trigger.lock().unwrap().is_some_and(|trigger| text.contains(trigger)) {
                self.has_hung_up.store(true, Ordering::SeqCst);
                break;
            }
            _ = server.write_all(&request[..length]);
        }
        _ = [client, server].map(|end| end.shutdown(std::net::Shutdown::Both));
    }

    /// From now on no request with this text arrives.
    pub fn cut_at(&self, trigger: &'static str) {
        *self.trigger.lock().unwrap() = Some(trigger);
    }

    pub fn cut(&self) {
        self.cut_at("");
    }

    pub fn mend(&self) {
        *self.trigger.lock().unwrap() = None;
    }

    pub fn until_it_hangs_up(&self) {
        eventually("the request", || self.has_hung_up.load(Ordering::SeqCst).then_some(()));
    }
}

pub fn until_gone(pid: u32) {
    eventually("a process to end", || is_gone(&json!({ "pid": pid })).then_some(()));
}

/// Longer than [`Lab`]'s leases.
pub const PAST_A_LEASE: Duration = Duration::from_millis(4500);
