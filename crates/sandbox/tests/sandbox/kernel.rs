//! Kernel objects that would outlive a job, or hide what it does, are out of reach.

use bem_sandbox::Outcome;
use libc::*;

use crate::rig::{Rig, python_steps};

crate::cases![
    Once: io_uring_is_refused,
    Once: keyrings_are_refused,
    Once: system_v_ipc_is_refused,
    Once: posix_queues_are_refused,
    Once: new_namespaces_are_refused,
    Once: clone3_is_refused,
    Once: extended_attributes_and_reserved_space_are_refused,
    Once: an_i386_call_ends_the_program,
];

async fn io_uring_is_refused(rig: &mut Rig) {
    let step = format!("call({SYS_io_uring_setup}, 1, ctypes.create_string_buffer(120))");
    rig.assert_refused_if_possible(&[step]).await;
}

async fn keyrings_are_refused(rig: &mut Rig) {
    // The process's own keyring, which goes when it does.
    let keyring = KEY_SPEC_PROCESS_KEYRING;
    rig.assert_refused_if_possible(&[
        format!("call({SYS_add_key}, b'user', b'test', b'x', 1, {keyring})"),
        format!("call({SYS_keyctl}, {KEYCTL_GET_KEYRING_ID}, {keyring}, 1)"),
    ])
    .await;
}

async fn system_v_ipc_is_refused(rig: &mut Rig) {
    rig.assert_refused(&[
        format!("call({SYS_shmctl}, call({SYS_shmget}, {IPC_PRIVATE}, 1, 0o600), {IPC_RMID}, 0)"),
        format!(
            "call({SYS_semctl}, call({SYS_semget}, {IPC_PRIVATE}, 1, 0o600), 0, {IPC_RMID}, 0)"
        ),
        format!("call({SYS_msgctl}, call({SYS_msgget}, {IPC_PRIVATE}, 0o600), {IPC_RMID}, 0)"),
    ])
    .await;
}

async fn posix_queues_are_refused(rig: &mut Rig) {
    let name = format!("b'bem-sandbox-{}'", uuid::Uuid::new_v4());
    let step =
        format!("call({SYS_mq_open}, {name}, {O_CREAT}, 0o600, 0); call({SYS_mq_unlink}, {name})");
    rig.assert_refused_if_possible(&[step]).await;
}

async fn new_namespaces_are_refused(rig: &mut Rig) {
    rig.assert_refused_if_possible(&[
        format!("reap(call({SYS_clone}, {CLONE_NEWUSER} | {SIGCHLD}, 0, 0, 0, 0))"),
        format!("call({SYS_unshare}, {CLONE_NEWUSER})"),
    ])
    .await;
}

async fn clone3_is_refused(rig: &mut Rig) {
    let arguments = format!("(ctypes.c_uint64 * 8)(0, 0, 0, 0, {SIGCHLD})");
    rig.assert_refused_if_possible(&[format!("reap(call({SYS_clone3}, {arguments}, 64))")]).await;
}

async fn extended_attributes_and_reserved_space_are_refused(rig: &mut Rig) {
    rig.assert_refused_if_possible(&[
        "write('a'); os.setxattr('a', 'user.note', b'x')".into(),
        format!("call({SYS_fallocate}, os.open('a', os.O_RDWR), {FALLOC_FL_KEEP_SIZE}, 0, 4096)"),
    ])
    .await;
}

async fn an_i386_call_ends_the_program(rig: &mut Rig) {
    if !cfg!(target_arch = "x86_64") {
        return rig.skip("needs x86-64");
    }
    // mov eax, 20 (getpid); int 0x80; ret
    let step = "code = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, 7)
code.write(bytes.fromhex('b814000000cd80c3'))
getpid = ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.addressof(ctypes.c_char.from_buffer(code)))";
    // In a child, since a kernel without these calls answers with a signal too.
    let forked = "pid = os.fork() or os._exit(getpid() != os.getpid())
if os.waitpid(pid, 0)[1]: raise OSError(38, 'no i386 calls')";
    if rig.try_unconfined(&[step, forked]).await != ["ok", "ok"] {
        return rig.skip("this kernel has no i386 calls");
    }
    let ended = rig.run(python_steps(&[step, "getpid()"])).await;
    assert_eq!(ended, (Outcome::Signalled(SIGSYS), vec!["ok".into()]));
}
