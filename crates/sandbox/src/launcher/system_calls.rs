//! The system calls that are allowed, or answered, whatever their arguments.
//! `filter/mod.rs` has those that depend on an argument. All others fail with `ENOSYS`.

use libc::*;

/// A group of calls: those of every architecture, then the older forms that only x86-64 has.
macro_rules! calls {
    ($($call:expr),* $(; x86_64: $($old:expr),*)?) => {
        &[$($call,)* $($(#[cfg(target_arch = "x86_64")] $old,)*)?]
    };
}

pub type Calls = &'static [c_long];

#[rustfmt::skip]
pub const ALLOWED: &[Calls] = &[
    // Use of descriptors that the program already holds.
    calls![SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2, SYS_write, SYS_writev,
        SYS_pwrite64, SYS_pwritev, SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_dup,
        SYS_dup3, SYS_pipe2, SYS_getdents64, SYS_ftruncate; x86_64: SYS_dup2, SYS_pipe, SYS_getdents],
    // Copying files, in C++, Python and Ruby alike.
    calls![SYS_sendfile, SYS_copy_file_range, SYS_fadvise64],
    // SQLite's durability and locks.
    calls![SYS_fsync, SYS_fdatasync, SYS_msync, SYS_flock],
    // Changes to names, which Landlock governs.
    calls![SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_mknodat,
        RENAMEAT; x86_64: SYS_creat, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_link,
        SYS_symlink, SYS_mknod],
    // Looking up paths, which reads no contents.
    calls![SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat,
        SYS_faccessat2, SYS_readlinkat, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask;
        x86_64: SYS_stat, SYS_lstat, SYS_access, SYS_readlink],
    // The process's own memory.
    calls![SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise],
    // Threads.
    calls![SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield,
        SYS_gettid; x86_64: SYS_arch_prctl],
    // Child processes, which inherit all confinement.
    calls![SYS_execve, SYS_execveat, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group;
        x86_64: SYS_fork, SYS_vfork],
    // Signals. The slot's user and Landlock's scope decide whom they reach.
    calls![SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn,
        SYS_rt_sigpending, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sigaltstack,
        SYS_restart_syscall; x86_64: SYS_pause],
    // Waiting on descriptors: Ruby's thread timer, Python's subprocess and asyncio.
    calls![SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
        SYS_epoll_pwait2, SYS_eventfd2; x86_64: SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait],
    // Clocks, sleeps and the process's own timers.
    calls![SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_nanosleep,
        SYS_clock_nanosleep, SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime,
        SYS_timer_gettime, SYS_timer_getoverrun, SYS_timer_delete, SYS_timerfd_create,
        SYS_timerfd_settime, SYS_timerfd_gettime; x86_64: SYS_time, SYS_alarm],
    // Facts about the process and the machine.
    calls![SYS_getpid, SYS_getppid, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid, SYS_getgid,
        SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrusage, SYS_times,
        SYS_getpriority, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
        SYS_sched_get_priority_min, SYS_sched_get_priority_max, SYS_getcpu, SYS_uname, SYS_sysinfo,
        SYS_getrandom; x86_64: SYS_getpgrp, SYS_getrlimit, SYS_setrlimit],
    // GNU make and `posix_spawn` set the ids that they already have; no others are permitted.
    calls![SYS_setresuid, SYS_setresgid],
    // Use of a socket, if `filter/mod.rs` let the program make one.
    calls![SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg, SYS_shutdown, SYS_getsockname, SYS_getpeername,
        SYS_getsockopt, SYS_setsockopt],
    // A further filter can only take away. The launcher itself adds some after this list.
    calls![SYS_seccomp],
];

/// `libc` has no name for it on aarch64.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

/// Landlock does not govern these, so they are safe only for a user that owns nothing else.
#[rustfmt::skip]
pub const CHANGE_MODE_OR_OWNER: Calls = calls![SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat;
    x86_64: SYS_chmod, SYS_chown, SYS_lchown];

/// Answered with "not supported", which programs that copy files expect and tolerate.
/// Attributes escape Landlock, and `fallocate` fills a disk faster than it is polled.
#[rustfmt::skip]
pub const UNSUPPORTED: Calls = calls![SYS_fallocate, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr,
    SYS_listxattr, SYS_llistxattr, SYS_flistxattr, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
    SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr];

/// Answered with "not permitted", which shells and users understand.
/// The first two would let a process leave the group that is killed.
pub const FORBIDDEN: Calls = calls![SYS_setsid, SYS_setpgid, SYS_bind, SYS_listen, SYS_ptrace];

/// The calls that open a path, with the position of their flags.
pub const OPEN: &[(c_long, u8)] = &[
    (SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (SYS_open, 1),
];
