//! Compiles the seccomp filters.
//!
//! The first filter is the allow-list and alone decides what runs; the x32 calls are not on it.
//! Each later one only picks a better answer than `ENOSYS` for some refused calls: among equal
//! verdicts, the kernel takes the error number from the newest filter.

use std::collections::BTreeMap;

use libc::{c_int, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

use super::system_calls::{ALLOWED, CHANGE_MODE_OR_OWNER, FORBIDDEN, OPEN, UNSUPPORTED};
use crate::{
    Network,
    layers::{Layers, abi},
};

/// The filters in the order of their installation; none if seccomp is not a layer.
pub fn compile(layers: &Layers, network: &Network) -> Result<Vec<BpfProgram>, BackendError> {
    if !layers.seccomp {
        return Ok(Vec::new());
    }
    let mut filters =
        vec![allow_list(layers, network).compile(SeccompAction::Allow, error(libc::ENOSYS))?];
    for (number, calls) in answers(layers, network) {
        filters.push(calls.compile(error(number), SeccompAction::Allow)?);
    }
    Ok(filters)
}

fn allow_list(layers: &Layers, network: &Network) -> Rules {
    use libc::*;
    let mut allow = Rules::default();
    ALLOWED.iter().for_each(|calls| allow.always(calls));

    // Threads and processes, but no namespaces. `clone3` keeps its flags where a filter cannot
    // read them, so it is left out and libc falls back to this call.
    let namespaces = CLONE_NEWNS
        | CLONE_NEWCGROUP
        | CLONE_NEWUTS
        | CLONE_NEWIPC
        | CLONE_NEWUSER
        | CLONE_NEWPID
        | CLONE_NEWNET;
    allow.when(SYS_clone, [bits(0, namespaces, 0)]);

    // Shared anonymous memory stays in use after its pages are unmapped, unseen by the monitor.
    allow.when(SYS_mmap, [bits(3, MAP_SHARED, 0)]);
    allow.when(SYS_mmap, [bits(3, MAP_ANONYMOUS, 0)]);

    // Landlock does not govern these, so they may only name the caller.
    allow.when(SYS_prlimit64, [is(0, 0)]);
    allow.when(SYS_sched_setaffinity, [is(0, 0)]);
    allow.when(SYS_setpriority, [is(0, PRIO_PROCESS as c_int), is(1, 0)]);

    // Left out: leases, which stall other openers, and owners, which send signals.
    let descriptor = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETPIPE_SZ];
    let locks = [F_GETLK, F_SETLK, F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW];
    allow.one_of(SYS_fcntl, 1, descriptor.into_iter().chain(locks));
    // `isatty` and descriptor flags. Other requests reserve space or change a file's attributes.
    let requests = [TCGETS, TCGETS2, TIOCGWINSZ, TIOCGPGRP, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];
    allow.one_of(SYS_ioctl, 1, requests.map(|request| request as c_int));
    // Names for threads and mappings. Left out: hiding from the monitor or outliving the parent.
    allow.one_of(SYS_prctl, 0, [PR_SET_NAME, PR_GET_NAME, PR_SET_VMA, PR_CAPBSET_READ]);

    if layers.landlock_has(abi::TRUNCATE) {
        allow.always(&[SYS_truncate]);
    }
    // `O_TRUNC` also empties a file that is not opened for writing. An old Landlock lets it, and on
    // FUSE a new one refuses only once the file is empty.
    for &(call, flags) in OPEN {
        allow.when(call, [bits(flags, O_TRUNC, 0)]);
        allow.when(call, [bits(flags, O_WRONLY | O_RDWR, O_WRONLY)]);
        allow.when(call, [bits(flags, O_WRONLY | O_RDWR, O_RDWR)]);
    }
    if layers.own_uid {
        allow.always(CHANGE_MODE_OR_OWNER);
        allow.always(&[SYS_utimensat]);
    }

    // A connected pair reaches only its other end; a datagram socket could send to any path.
    let of_type = |kind| bits(1, !(SOCK_CLOEXEC | SOCK_NONBLOCK), kind);
    for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
        allow.when(SYS_socketpair, [is(0, AF_UNIX), of_type(kind)]);
    }
    // TCP Fast Open connects without `connect`, and so without Landlock's port rules.
    for (call, flags) in [(SYS_sendto, 3), (SYS_sendmsg, 2), (SYS_sendmmsg, 3)] {
        allow.when(call, [bits(flags, MSG_FASTOPEN, 0)]);
    }
    if *network != Network::Deny {
        allow.always(&[SYS_connect]);
        // Plain TCP and UDP only: Multipath TCP, for one, also escapes the port rules.
        for family in [AF_INET, AF_INET6] {
            for (kind, protocol) in [(SOCK_STREAM, IPPROTO_TCP), (SOCK_DGRAM, IPPROTO_UDP)] {
                allow.when(SYS_socket, [is(0, family), of_type(kind), is(2, 0)]);
                allow.when(SYS_socket, [is(0, family), of_type(kind), is(2, protocol)]);
            }
        }
    }
    allow
}

/// Error numbers, each with the refused calls that get it.
fn answers(layers: &Layers, network: &Network) -> Vec<(c_int, Rules)> {
    let [mut forbidden, mut unsupported, mut ignored, mut missing] = <[Rules; 4]>::default();
    unsupported.always(UNSUPPORTED);
    forbidden.always(FORBIDDEN);
    if *network == Network::Deny {
        forbidden.always(&[libc::SYS_socket, libc::SYS_connect]);
    }
    let mut answers = vec![(libc::EPERM, forbidden), (libc::EOPNOTSUPP, unsupported)];

    if !layers.own_uid {
        // Copying a file sets its mode and times, in C++, Python and Ruby, and fails if that does.
        // So these calls report success and do nothing…
        ignored.always(CHANGE_MODE_OR_OWNER);
        ignored.always(&[libc::SYS_utimensat]);
        // …except "set this path's times to now": `touch` in Python and Ruby tries that first,
        // and creates the file only if told that it is missing.
        missing.when(libc::SYS_utimensat, [not_null(1), null(2)]);
        answers.extend([(0, ignored), (libc::ENOENT, missing)]);
    }
    answers
}

fn error(number: c_int) -> SeccompAction {
    SeccompAction::Errno(number.cast_unsigned())
}

/// A test of one argument, by its position.
struct Test(u8, SeccompCmpArgLen, SeccompCmpOp, u64);

/// Integers are compared in 32 bits, as the kernel ignores the rest of them.
fn bits(argument: u8, mask: c_int, value: c_int) -> Test {
    let masked = SeccompCmpOp::MaskedEq(mask.cast_unsigned().into());
    Test(argument, SeccompCmpArgLen::Dword, masked, value.cast_unsigned().into())
}

fn is(argument: u8, value: c_int) -> Test {
    Test(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, value.cast_unsigned().into())
}

fn null(argument: u8) -> Test {
    Test(argument, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0)
}

fn not_null(argument: u8) -> Test {
    Test(argument, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)
}

/// For each call, the sets of tests of which one must pass. No set at all means always.
#[derive(Default)]
struct Rules(BTreeMap<c_long, Vec<Vec<Test>>>);

impl Rules {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    fn when(&mut self, call: c_long, tests: impl Into<Vec<Test>>) {
        self.0.entry(call).or_default().push(tests.into());
    }

    fn one_of(&mut self, call: c_long, argument: u8, values: impl IntoIterator<Item = c_int>) {
        values.into_iter().for_each(|value| self.when(call, [is(argument, value)]));
    }

    fn compile(
        self,
        listed: SeccompAction,
        other: SeccompAction,
    ) -> Result<BpfProgram, BackendError> {
        let condition = |Test(at, width, how, value)| SeccompCondition::new(at, width, how, value);
        let rule = |tests: Vec<Test>| {
            SeccompRule::new(tests.into_iter().map(condition).collect::<Result<_, _>>()?)
        };
        let rules = (self.0.into_iter())
            .map(|(call, sets)| Ok((call, sets.into_iter().map(rule).collect::<Result<_, _>>()?)))
            .collect::<Result<_, BackendError>>()?;
        SeccompFilter::new(rules, other, listed, std::env::consts::ARCH.try_into()?)?.try_into()
    }
}

#[cfg(test)]
mod tests;
