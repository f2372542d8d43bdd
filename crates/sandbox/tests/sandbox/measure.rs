//! The timings in `docs/sandbox.md`.

use std::time::Instant;

use bem_sandbox::{Command, Mode, Network};

use crate::rig::Rig;

crate::cases![OnRequest: spawn_to_exit];

async fn spawn_to_exit(rig: &mut Rig) {
    let directory = rig.directory();
    time("no sandbox", async || {
        assert!(tokio::process::Command::new("/bin/true").status().await.unwrap().success());
    })
    .await;
    for (label, mode, network) in [
        ("off", Mode::Off, Network::Deny),
        ("posix", Mode::Posix, Network::Deny),
        ("auto", Mode::Auto, Network::Deny),
        ("auto, one port closed", Mode::Auto, Network::Allow { denied_tcp_ports: vec![6379] }),
    ] {
        (rig.settings.mode, rig.settings.network) = (mode, network);
        time(label, async || {
            assert!(rig.spawn(&directory, Command::new("/bin/true")).await.wait().await.success());
        })
        .await;
    }
    time("create and remove a directory", async || drop(rig.directory())).await;
}

async fn time(label: &str, action: impl AsyncFn()) {
    let mut times = Vec::new();
    for _ in 0..200 {
        let started = Instant::now();
        action().await;
        times.push(started.elapsed());
    }
    times.sort();
    println!("{label}: median {:.1?}, 95th percentile {:.1?}", times[100], times[190]);
}
