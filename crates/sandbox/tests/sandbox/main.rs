//! The sandbox's promises, tried on real processes.
//!
//! A case aims only at files, sockets and processes that it made, and shows that a step works
//! unconfined before it expects a refusal. Cases repeat at older Landlock ABIs (`abi2::…`), and
//! root repeats them all as an ordinary user (`user::…`).

mod endings;
mod faults;
mod files;
mod interpreters;
mod kernel;
mod limits;
mod measure;
mod modes;
mod network;
mod outputs;
mod processes;
mod rig;
mod stand_in;

use std::{os::unix::process::CommandExt, process};

use bem_sandbox::is_root;
use libtest_mimic::{Arguments, Completion, Failed, Trial};

use rig::Rig;

/// Each ABI at which the sandbox's promises change.
const OLDER_ABIS: [u32; 5] = [1, 2, 3, 4, 6];
const ORDINARY_USER: u32 = 29_999;

#[derive(Clone, Copy, PartialEq)]
enum Runs {
    AtEveryAbi,
    Once,
    OnlyAsRoot,
    OnRequest,
}

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    runs: Runs,
    body: for<'a> fn(&'a mut Rig) -> std::pin::Pin<Box<dyn Future<Output = ()> + 'a>>,
}

/// Lists the cases of a module. One that is left out is reported as dead code.
macro_rules! cases {
    ($($runs:ident: $name:ident),* $(,)?) => {
        pub const CASES: &[$crate::Case] = &[$($crate::Case {
            name: concat!(module_path!(), "::", stringify!($name)),
            runs: $crate::Runs::$runs,
            body: |rig| Box::pin($name(rig)),
        }),*];
    };
}
use cases;

fn main() {
    bem_sandbox::enter_if_helper();
    stand_in::enter_if_asked();

    let modules = [
        endings::CASES,
        files::CASES,
        interpreters::CASES,
        kernel::CASES,
        limits::CASES,
        measure::CASES,
        modes::CASES,
        network::CASES,
        outputs::CASES,
        processes::CASES,
    ];
    let mut trials = Vec::new();
    for case in modules.concat() {
        let older = OLDER_ABIS.into_iter().filter(|_| case.runs == Runs::AtEveryAbi);
        for abi in older.map(Some).chain([None]) {
            let prefix = abi.map(|abi| format!("abi{abi}::")).unwrap_or_default();
            let name = case.name.replacen("sandbox::", &prefix, 1);
            let trial = Trial::ignorable_test(&name, move || Ok(run(case, abi)));
            trials.push(trial.with_ignored_flag(case.runs == Runs::OnRequest));
            if is_root() && matches!(case.runs, Runs::AtEveryAbi | Runs::Once) {
                trials.push(Trial::ignorable_test(format!("user::{name}"), move || {
                    run_as_user(&name)
                }));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn run(case: Case, abi: Option<u32>) -> Completion {
    if case.runs == Runs::OnlyAsRoot && !is_root() {
        return Completion::ignored_with("needs root");
    }
    let mut rig = Rig::new(abi);
    rig::block_on((case.body)(&mut rig));
    rig.skipped.map_or(Completion::Completed, Completion::ignored_with)
}

fn run_as_user(name: &str) -> Result<Completion, Failed> {
    // This path works even where the user cannot enter the build folder.
    let output = process::Command::new("/proc/self/exe")
        .args(["--exact", name, "--color", "never"])
        .uid(ORDINARY_USER)
        .gid(ORDINARY_USER)
        .env_clear()
        .current_dir("/")
        .output()?;
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if report.contains("ok. 1 passed;") {
        Ok(Completion::Completed)
    } else if report.contains("ok. 0 passed; 0 failed; 1 ignored;") {
        Ok(Completion::ignored_with("this machine does not let an ordinary user try it"))
    } else {
        Err(report.into())
    }
}
