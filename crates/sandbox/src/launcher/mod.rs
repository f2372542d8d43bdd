//! The forked child of the supervisor: it confines itself, step by step, and becomes the program.

mod filter;
mod grants;
mod program;
mod rlimits;
mod system_calls;

use std::{
    convert::Infallible,
    env, io,
    os::unix::fs::fchown,
    path::{Path, PathBuf},
};

use nix::{
    sys::{
        prctl,
        signal::{SigSet, Signal},
        stat::{Mode, umask},
    },
    unistd::{
        AccessFlags, Pid, access, dup2_stdout, getppid, setgroups, setpgid, setresgid, setresuid,
    },
};

use crate::{Identity, SetupFailure, Step, directory::WORK, outcome::During, protocol::Plan, sys};
use program::Program;

/// Returns only if a step fails, and then the program has not run.
pub(crate) fn launch(plan: &Plan, supervisor: Pid) -> Result<Infallible, SetupFailure> {
    let work = Path::new(&plan.directory).join(WORK);
    let readable: Vec<_> = plan.readable.iter().map(PathBuf::from).collect();
    detach().during(Step::Process)?;

    // Whatever opens files or needs memory comes first, before the limits and the change of user.
    let program = Program::find(plan, &work).during(Step::Execute)?;
    let rules =
        plan.layers.landlock_abi.map(|abi| grants::rules(plan, abi, &program)).transpose()?;
    let filters = filter::compile(&plan.layers, &plan.network).during(Step::Seccomp)?;

    if plan.layers.posix {
        rlimits::apply(&plan.limits, plan.layers.own_uid).during(Step::Limits)?;
    }
    if let Some(identity) = plan.identity {
        become_user(identity).during(Step::Identity)?;
    }
    // After the change of user, which clears it.
    die_with(supervisor).during(Step::Process)?;

    // As the new user, so that a path closed to it is reported here and not by a puzzled program.
    for path in &readable {
        access(path, AccessFlags::R_OK).map_err(|error| at(path, error)).during(Step::Grants)?;
    }
    env::set_current_dir(&work).map_err(|error| at(&work, error)).during(Step::Directory)?;

    // Landlock and seccomp both require `no_new_privs`.
    if plan.layers.posix {
        sys::clear_ambient_capabilities().during(Step::NoNewPrivileges)?;
        prctl::set_no_new_privs().during(Step::NoNewPrivileges)?;
    }
    if let Some(rules) = rules {
        rules.restrict_self().during(Step::Landlock)?;
    }
    // Last, because the filter refuses most of the calls above.
    filters.iter().try_for_each(|filter| sys::install_filter(filter)).during(Step::Seccomp)?;
    program.execute().during(Step::Execute)
}

/// Leaves behind all that a process inherits and that the program should not have.
fn detach() -> io::Result<()> {
    setpgid(Pid::from_raw(0), Pid::from_raw(0))?;
    // Stdout was the control socket.
    dup2_stdout(io::stderr())?;
    sys::close_descriptors_on_exec()?;
    sys::reset_signal_actions();
    SigSet::empty().thread_set_mask()?;
    umask(Mode::S_IRWXG | Mode::S_IRWXO);
    Ok(())
}

fn become_user(Identity { uid, gid }: Identity) -> io::Result<()> {
    // Lets the program open its output pipe again as /dev/stdout.
    fchown(io::stderr(), Some(uid), Some(gid))?;
    // Groups go first: changing them takes the privilege that the last call gives up.
    setgroups(&[])?;
    setresgid(gid.into(), gid.into(), gid.into())?;
    Ok(setresuid(uid.into(), uid.into(), uid.into())?)
}

fn die_with(supervisor: Pid) -> io::Result<()> {
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    if getppid() != supervisor {
        return Err(io::Error::other("the supervisor has died"));
    }
    Ok(())
}

fn at(path: &Path, error: impl Into<io::Error>) -> String {
    format!("{}: {}", path.display(), error.into())
}
