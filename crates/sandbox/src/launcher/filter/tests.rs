//! Runs the compiled filters as the kernel would, which reaches calls that no test could safely make.

use libc::*;

use super::{ALLOWED, BpfProgram, Layers, Network, compile};

const NATIVE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
const I386: u32 = 0x4000_0003;
const ARM: u32 = 0x4000_0028;
const X32_BIT: c_long = 0x4000_0000;
const NO_SUCH_CALL: u32 = SECCOMP_RET_ERRNO | ENOSYS as u32;

/// The filters of every kind of worker.
fn stacks() -> Vec<Vec<BpfProgram>> {
    let mut stacks = Vec::new();
    for network in [Network::Deny, Network::Allow { denied_tcp_ports: vec![] }] {
        for (own_uid, abi) in [(true, 2), (true, 6), (false, 2), (false, 6)] {
            let layers = Layers { posix: true, own_uid, landlock_abi: Some(abi), seccomp: true };
            stacks.push(compile(&layers, &network).unwrap());
        }
    }
    stacks
}

/// The most severe action wins, and among equals the newest filter's.
fn verdict(stack: &[BpfProgram], architecture: u32, call: c_long, arguments: [u64; 6]) -> u32 {
    let mut data = vec![call as u32, architecture, 0, 0];
    data.extend(arguments.iter().flat_map(|&argument| [argument as u32, (argument >> 32) as u32]));
    let verdicts = stack.iter().rev().map(|filter| run(filter, &data));
    verdicts.min_by_key(|verdict| (verdict & SECCOMP_RET_ACTION_FULL).cast_signed()).unwrap()
}

fn run(filter: &BpfProgram, data: &[u32]) -> u32 {
    let (mut next, mut accumulator) = (0, 0);
    loop {
        let step = &filter[next];
        next += 1;
        match u32::from(step.code) {
            code if code == BPF_LD | BPF_W | BPF_ABS => accumulator = data[step.k as usize / 4],
            code if code == BPF_ALU | BPF_AND => accumulator &= step.k,
            code if code == BPF_JMP | BPF_JA => next += step.k as usize,
            code if code == BPF_JMP | BPF_JEQ => {
                next += usize::from(if accumulator == step.k { step.jt } else { step.jf });
            }
            BPF_RET => return step.k,
            code => panic!("unknown instruction {code:#x}"),
        }
    }
}

fn ever_runs(stack: &[BpfProgram], call: c_long) -> bool {
    [0, 1, 2, u64::MAX]
        .into_iter()
        .any(|argument| verdict(stack, NATIVE, call, [argument; 6]) == SECCOMP_RET_ALLOW)
}

#[test]
fn only_listed_calls_run() {
    #[rustfmt::skip]
    let conditional = [
        SYS_clone, SYS_mmap, SYS_prlimit64, SYS_sched_setaffinity, SYS_setpriority, SYS_fcntl,
        SYS_ioctl, SYS_prctl, SYS_truncate, SYS_utimensat, SYS_socketpair, SYS_sendto, SYS_sendmsg,
        SYS_sendmmsg, SYS_connect, SYS_socket,
    ];
    for stack in stacks() {
        for call in 0..1024 {
            if ALLOWED.iter().any(|calls| calls.contains(&call)) {
                assert_eq!(verdict(&stack, NATIVE, call, [u64::MAX; 6]), SECCOMP_RET_ALLOW);
            } else if !conditional.contains(&call)
                && !super::CHANGE_MODE_OR_OWNER.contains(&call)
                && !super::OPEN.iter().any(|&(open, _)| open == call)
            {
                assert!(!ever_runs(&stack, call), "call {call} runs");
            }
        }
    }
}

#[test]
fn calls_that_reach_past_the_sandbox_are_not_listed() {
    #[rustfmt::skip]
    let dangerous = [
        SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register, SYS_add_key, SYS_keyctl,
        SYS_request_key, SYS_shmget, SYS_shmat, SYS_semget, SYS_semop, SYS_msgget, SYS_msgsnd,
        SYS_mq_open, SYS_mq_unlink, SYS_unshare, SYS_setns, SYS_clone3, SYS_mount, SYS_fsopen,
        SYS_chroot, SYS_pivot_root, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev,
        SYS_process_madvise, SYS_pidfd_open, SYS_pidfd_getfd, SYS_pidfd_send_signal,
        SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo, SYS_sched_setscheduler, SYS_sched_setattr,
        SYS_sched_setparam, SYS_ioprio_set, SYS_migrate_pages, SYS_move_pages, SYS_setsid,
        SYS_setpgid, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_bpf, SYS_perf_event_open,
        SYS_userfaultfd, SYS_memfd_create, SYS_fallocate, SYS_setxattr, SYS_openat2,
        SYS_open_by_handle_at, SYS_inotify_add_watch, SYS_fanotify_init, SYS_syslog, SYS_sync,
        SYS_init_module, SYS_finit_module, SYS_kexec_load, SYS_reboot, SYS_personality,
    ];
    for stack in stacks() {
        for call in dangerous {
            assert!(!ever_runs(&stack, call), "call {call} runs");
        }
    }
}

#[test]
fn future_calls_x32_and_other_architectures_are_refused() {
    for stack in stacks() {
        for call in 0..1024 {
            assert_eq!(verdict(&stack, NATIVE, call + 500, [0; 6]), NO_SUCH_CALL);
            assert_eq!(verdict(&stack, NATIVE, call | X32_BIT, [0; 6]), NO_SUCH_CALL);
            for architecture in [I386, ARM] {
                assert_eq!(verdict(&stack, architecture, call, [0; 6]), SECCOMP_RET_KILL_PROCESS);
            }
        }
    }
}

#[test]
fn opening_truncates_only_what_is_opened_for_writing() {
    for stack in stacks() {
        for &(call, position) in super::OPEN {
            let runs = |flags: c_int| {
                let mut arguments = [0; 6];
                arguments[usize::from(position)] = flags as u64;
                verdict(&stack, NATIVE, call, arguments) == SECCOMP_RET_ALLOW
            };
            assert!(runs(O_RDONLY) && runs(O_WRONLY | O_TRUNC) && runs(O_RDWR | O_TRUNC));
            assert!(!runs(O_RDONLY | O_TRUNC) && !runs(O_WRONLY | O_RDWR | O_TRUNC));
        }
    }
}

#[test]
fn clone_takes_no_namespace_flag() {
    let namespaces = [
        CLONE_NEWNS,
        CLONE_NEWCGROUP,
        CLONE_NEWUTS,
        CLONE_NEWIPC,
        CLONE_NEWUSER,
        CLONE_NEWPID,
        CLONE_NEWNET,
    ];
    for stack in stacks() {
        let clone =
            |flags: c_int| verdict(&stack, NATIVE, SYS_clone, [flags as u64, 0, 0, 0, 0, 0]);
        assert_eq!(clone(SIGCHLD), SECCOMP_RET_ALLOW);
        for flag in namespaces {
            assert_eq!(clone(SIGCHLD | flag), NO_SUCH_CALL);
        }
    }
}

#[test]
fn only_tcp_and_udp_sockets_exist_and_only_with_the_network() {
    let mut opened_per_stack = Vec::new();
    for stack in stacks() {
        let mut opened = 0;
        for (family, kind) in (0..64).flat_map(|family| (0..16).map(move |kind| (family, kind))) {
            for protocol in [0, IPPROTO_ICMP, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_SCTP, IPPROTO_MPTCP]
            {
                let arguments = [family, kind | SOCK_CLOEXEC, protocol, 0, 0, 0].map(|n| n as u64);
                if verdict(&stack, NATIVE, SYS_socket, arguments) == SECCOMP_RET_ALLOW {
                    assert!(matches!(family, AF_INET | AF_INET6));
                    assert!(matches!(
                        (kind, protocol),
                        (SOCK_STREAM, 0 | IPPROTO_TCP) | (SOCK_DGRAM, 0 | IPPROTO_UDP)
                    ));
                    opened += 1;
                }
            }
        }
        opened_per_stack.push(opened);
    }
    assert_eq!(opened_per_stack, [0, 0, 0, 0, 8, 8, 8, 8]);
}
