//! A SeaweedFS of a test's own, as its S3 server. The end-to-end tests use this file too.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

pub const BUCKET: &str = "lab";
pub const SECRET: &str = "open-sesame";

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Seaweed {
    process: Child,
    s3_port: u16,
    filer_port: u16,
    /// It makes these in /tmp, and has no option to put them elsewhere.
    sockets: Vec<PathBuf>,
    folder: TempDir,
}

impl Seaweed {
    /// On loopback, with one empty bucket and one key.
    pub fn start() -> Self {
        let began = Instant::now();
        let mut server = Self::spawn();
        // The filer keeps buckets as folders. The first write waits for a volume.
        let probe = format!("/buckets/{BUCKET}/probe");
        while !(answers(server.filer_port, "PUT", &probe, "201")
            && answers(server.s3_port, "GET", "/status", "200"))
        {
            let log = fs::read_to_string(server.folder.path().join("log")).unwrap();
            assert!(began.elapsed() < PATIENCE, "SeaweedFS did not start: {log}");
            if server.process.try_wait().unwrap().is_some() {
                // Someone took one of its ports first.
                server = Self::spawn();
            }
            thread::sleep(Duration::from_millis(100));
        }
        assert!(answers(server.filer_port, "DELETE", &probe, "204"));
        server
    }

    fn spawn() -> Self {
        let folder = TempDir::new().unwrap();
        let identity = format!(
            r#"{{"identities": [{{"name": "lab", "actions": ["Read", "Write", "List"],
                "credentials": [{{"accessKey": "lab-key", "secretKey": "{SECRET}"}}]}}]}}"#
        );
        fs::write(folder.path().join("s3.json"), identity).unwrap();
        let mut command = Command::new(program());
        command.args([
            "server",
            "-ip=127.0.0.1",
            "-dir=.",
            "-master.peers=none",
            "-master.telemetry=false",
        ]);
        command.args([
            "-master.volumeSizeLimitMB=256",
            "-volume.max=32",
            "-volume.minFreeSpace=1MiB",
        ]);
        command.args(["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]);
        let listeners = [(); 8].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port());
        let mut sockets = Vec::new();
        for (service, ports) in ["s3", "filer", "master", "volume"].iter().zip(ports.chunks(2)) {
            command.arg(format!("-{service}.port={}", ports[0]));
            command.arg(format!("-{service}.port.grpc={}", ports[1]));
            sockets.push(format!("/tmp/seaweedfs-{service}-grpc-{}.sock", ports[1]).into());
        }
        command.args(["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]);
        command.env_clear().env("TMPDIR", folder.path()).current_dir(&folder).stdout(Stdio::null());
        let process = command.stderr(fs::File::create(folder.path().join("log")).unwrap()).spawn();
        let process =
            process.expect("the tests need SeaweedFS's weed on PATH; scripts/test installs it");
        Self { process, s3_port: ports[0], filer_port: ports[2], sockets, folder }
    }

    /// All that a client needs, so that it looks nowhere else.
    pub fn variables(&self) -> HashMap<String, String> {
        let endpoint = format!("http://127.0.0.1:{}", self.s3_port);
        [
            ("AWS_ENDPOINT_URL", &*endpoint),
            ("AWS_ACCESS_KEY_ID", "lab-key"),
            ("AWS_SECRET_ACCESS_KEY", SECRET),
        ]
        .map(|(name, value)| (name.into(), value.into()))
        .into()
    }
}

impl Drop for Seaweed {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        self.sockets.iter().for_each(|socket| _ = fs::remove_file(socket));
    }
}

/// The one that `scripts/test` put in the build folder, or else the one on `PATH`.
fn program() -> PathBuf {
    let this = env::current_exe().unwrap();
    let mut places = this.ancestors().map(|folder| folder.join("seaweedfs/bin/weed"));
    places.find(|weed| weed.exists()).unwrap_or("weed".into())
}

/// Whether a request with a body of one byte gets this status.
fn answers(port: u16, method: &str, path: &str, status: &str) -> bool {
    let mut line = [0; 12];
    let exchange = TcpStream::connect(("127.0.0.1", port)).and_then(|mut stream| {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(
            format!("{method} {path} HTTP/1.0\r\nContent-Length: 1\r\n\r\nx").as_bytes(),
        )?;
        stream.read_exact(&mut line)
    });
    exchange.is_ok() && line.ends_with(status.as_bytes())
}
