//! Stands in for an older kernel or a container's profile, with a seccomp filter on one thread.
//! The processes that the thread starts inherit it.

use libc::{c_int, c_long};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// The position and the value of the argument that a fault is narrowed to.
type OnlyIf = Option<(u8, u64)>;

/// Runs `work` where `call` fails.
pub fn with_broken_call<T: Send>(
    call: c_long,
    only_if: OnlyIf,
    work: impl AsyncFnOnce() -> T + Send,
) -> T {
    with_answer(call, only_if, libc::ENOSYS, work)
}

/// Runs `work` where `call` reports success and does nothing.
pub fn with_ignored_call<T: Send>(call: c_long, work: impl AsyncFnOnce() -> T + Send) -> T {
    with_answer(call, None, 0, work)
}

fn with_answer<T: Send>(
    call: c_long,
    only_if: OnlyIf,
    error: c_int,
    work: impl AsyncFnOnce() -> T + Send,
) -> T {
    let rule = only_if.map(|(argument, value)| {
        let test =
            SeccompCondition::new(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, value);
        SeccompRule::new(vec![test.unwrap()]).unwrap()
    });
    let filter = SeccompFilter::new(
        [(call, Vec::from_iter(rule))].into(),
        SeccompAction::Allow,
        SeccompAction::Errno(error.cast_unsigned()),
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
    std::thread::scope(|scope| {
        let thread = scope.spawn(|| {
            seccompiler::apply_filter(&filter).unwrap();
            crate::rig::block_on(work())
        });
        thread.join().unwrap()
    })
}
