//! Every parser of ours, on damaged input. None may panic, hang or take much memory.
//!
//! `FUZZ_ROUNDS` makes the run longer, and `FUZZ_SEED` makes it another. An input that fails is kept
//! in `target/fuzz`.

mod damage;
mod in_process;
mod models;
mod requests;
mod server;
mod stored;
mod users_files;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;

use self::damage::damaged;
use crate::fixtures::*;

const USUAL_ROUNDS: u64 = 600;
const MOST_GROWTH_KB: u64 = 1_000_000;

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().expect(name))
}

/// Of a parser that costs so many times what the cheapest do.
fn rounds(cost: u64) -> u64 {
    setting("FUZZ_ROUNDS").unwrap_or(USUAL_ROUNDS).div_ceil(cost)
}

fn seeded(round: u64) -> Rng {
    Rng::with_seed(setting("FUZZ_SEED").unwrap_or(0) << 32 | round)
}

/// Address space, as an allocation that is never touched can fail too.
fn peak_kb(pid: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let figure = status.split("VmPeak:").nth(1).and_then(|it| it.split_whitespace().next());
    figure.map_or(0, |it| it.parse().unwrap())
}

/// Gives `read` damaged copies of the samples. It says whether it took one, and must take the
/// samples themselves.
#[track_caller]
fn fuzz(name: &str, cost: u64, samples: &[impl AsRef<[u8]>], mut read: impl FnMut(&[u8]) -> bool) {
    for sample in samples {
        assert!(read(sample.as_ref()), "{name} refuses its sample");
    }
    let folder = build_folder().join("fuzz");
    fs::create_dir_all(&folder).unwrap();
    // Written first, since a hang or an overflow of the stack ends this process.
    let latest = folder.join(format!("{name}-latest"));
    let (beat, beats) = channel();
    let hung = format!("{name} hangs on {}", latest.display());
    thread::spawn(move || {
        let end = std::iter::repeat_with(|| beats.recv_timeout(2 * PATIENCE)).find_map(Result::err);
        if end == Some(RecvTimeoutError::Timeout) {
            _ = std::io::Write::write_all(&mut std::io::stderr(), hung.as_bytes());
            std::process::abort();
        }
    });

    let (mut faults, mut taken, mut slowest) = (BTreeMap::new(), 0, (Duration::ZERO, 0));
    for (round, sample) in (0..rounds(cost)).zip(samples.iter().cycle()) {
        let bytes = damaged(&mut seeded(round), sample.as_ref());
        fs::write(&latest, &bytes).unwrap();
        beat.send(()).unwrap();
        let (began, before) = (Instant::now(), peak_kb(std::process::id()));
        let result = catch_unwind(AssertUnwindSafe(|| {
            taken += u64::from(read(&bytes));
            assert!(peak_kb(std::process::id()) < before + MOST_GROWTH_KB, "it took a gigabyte");
        }));
        if began.elapsed() > slowest.0 {
            slowest = (began.elapsed(), round);
            fs::write(folder.join(format!("{name}-slowest")), &bytes).unwrap();
        }
        if let Err(panic) = result {
            let words = panic.downcast_ref::<String>().map(String::as_str);
            let words = words.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            faults.entry(bem_document::clipped(words, 200)).or_insert_with(|| {
                let kept = folder.join(format!("{name}-{round}"));
                fs::write(&kept, &bytes).unwrap();
                kept
            });
        }
    }
    println!("{name}: {} rounds, {taken} taken, the slowest in {:.0?}", rounds(cost), slowest.0);
    assert!(faults.is_empty(), "{name}: {faults:#?}");
    assert!(taken >= rounds(cost) / 50, "{name} took too few to have been tried: {taken}");
}
