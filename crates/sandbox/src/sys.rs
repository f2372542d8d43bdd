//! All of the crate's unsafe code: the calls that `std` and `nix` do not wrap safely.
#![allow(unsafe_code)]

use std::{
    fs, io,
    mem::MaybeUninit,
    os::{fd::RawFd, unix::process::ExitStatusExt},
    process::ExitStatus,
    ptr,
};

use libc::c_ulong;
use nix::{
    errno::Errno,
    unistd::{ForkResult, Pid},
};
use seccompiler::sock_filter;

/// The kernel's Landlock ABI, or zero if it has none or has it turned off.
pub fn landlock_abi() -> u32 {
    const ASK_VERSION: c_ulong = 1;
    // SAFETY: with this flag the kernel requires a null pointer and reads no memory.
    let abi = unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0_usize, ASK_VERSION)
    };
    u32::try_from(abi).unwrap_or(0)
}

pub fn has_seccomp() -> bool {
    let action = libc::SECCOMP_RET_ERRNO;
    let ask = c_ulong::from(libc::SECCOMP_GET_ACTION_AVAIL);
    // SAFETY: the kernel reads one `u32`, which outlives the call.
    unsafe { libc::syscall(libc::SYS_seccomp, ask, 0_usize, &raw const action) == 0 }
}

/// Unlike `seccompiler::apply_filter`, this opts out of the speculation mitigations that kernels
/// before 5.16 force on filtered processes. They protect a process from itself, and slow it.
pub fn install_filter(filter: &[sock_filter]) -> nix::Result<()> {
    let len = u16::try_from(filter.len()).map_err(|_| Errno::E2BIG)?;
    let program = libc::sock_fprog { len, filter: filter.as_ptr().cast_mut().cast() };
    let install = c_ulong::from(libc::SECCOMP_SET_MODE_FILTER);
    let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: `program` points at `len` live instructions with the kernel's layout (`repr(C)`),
    // which the kernel copies and does not change.
    let result = unsafe { libc::syscall(libc::SYS_seccomp, install, flags, &raw const program) };
    Errno::result(result).map(drop)
}

/// Forks, after checking that this process has a single thread.
pub fn fork() -> io::Result<ForkResult> {
    if fs::read_dir("/proc/self/task")?.count() != 1 {
        return Err(io::Error::other("a thread was started before `enter_if_helper`"));
    }
    // SAFETY: no other thread exists to hold a lock, so the child may run any code.
    Ok(unsafe { nix::unistd::fork() }?)
}

/// Marks every descriptor above stderr to be closed on `exec`.
/// It lists them because `close_range` is missing on some kernels that the weaker levels serve.
pub fn close_descriptors_on_exec() -> io::Result<()> {
    for entry in fs::read_dir("/proc/self/fd")? {
        let number = entry?.file_name().to_string_lossy().parse::<RawFd>();
        if let Ok(descriptor @ 3..) = number {
            // SAFETY: this only sets a flag; the descriptor stays open and no memory is passed.
            Errno::result(unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) })?;
        }
    }
    Ok(())
}

/// Restores the default action of every signal, since an ignored one stays so across `exec`.
pub fn reset_signal_actions() {
    for signal in 1..=libc::SIGRTMAX() {
        // SAFETY: the default action runs none of our code. Unchangeable signals just fail.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Drops the only capabilities that an ordinary user's process would keep across `exec`.
pub fn clear_ambient_capabilities() -> nix::Result<()> {
    let clear_all = c_ulong::from(libc::PR_CAP_AMBIENT_CLEAR_ALL.unsigned_abs());
    // SAFETY: every argument is an integer.
    let result = unsafe { libc::prctl(libc::PR_CAP_AMBIENT, clear_all, 0_usize, 0_usize, 0_usize) };
    match Errno::result(result) {
        // A kernel that does not know the call has no ambient capabilities.
        Ok(_) | Err(Errno::EINVAL) => Ok(()),
        Err(error) => Err(error),
    }
}

/// Waits for any child to end, and leaves it unreaped so that its id cannot be reused yet.
/// `nix`'s version loses the child when a real-time signal ended it.
pub fn peek_ended_child() -> nix::Result<(Pid, ExitStatus)> {
    let mut info = MaybeUninit::<libc::siginfo_t>::zeroed();
    let flags = libc::WEXITED | libc::WNOWAIT | libc::__WALL;
    // SAFETY: `info` is writable and of the type that the call fills.
    Errno::result(unsafe { libc::waitid(libc::P_ALL, 0, info.as_mut_ptr(), flags) })?;
    // SAFETY: a successful blocking `waitid` has filled in the fields of a `SIGCHLD`.
    let (pid, code, status) = unsafe {
        let info = info.assume_init();
        (info.si_pid(), info.si_code, info.si_status())
    };
    let raw = if code == libc::CLD_EXITED { status << 8 } else { status };
    Ok((Pid::from_raw(pid), ExitStatus::from_raw(raw)))
}

/// Undoes an inherited "ignore" of `SIGCHLD`, under which the kernel discards exit statuses.
pub fn keep_ended_children() {
    // SAFETY: the default action runs none of our code.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}
