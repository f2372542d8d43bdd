//! No socket reaches out, and a job that is granted the network still cannot reach the queue.

use std::{
    net::{TcpListener, UdpSocket},
    os::{
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixDatagram, UnixListener},
    },
};

use bem_sandbox::{Error, Network, Sandbox};

use crate::rig::{Rig, set_mode};

crate::cases![
    AtEveryAbi: no_listener_hears_from_a_confined_program,
    AtEveryAbi: a_granted_network_leaves_the_queues_port_and_unix_sockets_closed,
    Once: fast_open_does_not_reach_a_closed_port,
    Once: multipath_tcp_does_not_reach_a_closed_port,
    Once: connected_pairs_work,
];

/// A socket of the case's own, and a step that reaches it.
struct Listener {
    step: String,
    /// Takes one connection or datagram, if there is one.
    heard: Box<dyn Fn() -> bool>,
}

fn tcp(step: impl Fn(String) -> String) -> (Listener, u16) {
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    let port = socket.local_addr().unwrap().port();
    let step = step(format!("('127.0.0.1', {port})"));
    (Listener { step, heard: Box::new(move || socket.accept().is_ok()) }, port)
}

fn plain_tcp() -> (Listener, u16) {
    tcp(|address| format!("socket.socket().connect({address})"))
}

fn udp() -> Listener {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    let port = socket.local_addr().unwrap().port();
    Listener {
        step: format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))"),
        heard: Box::new(move || socket.recv(&mut [0]).is_ok()),
    }
}

/// By path and by abstract name, each as a stream and as datagrams.
fn unix_listeners(rig: &Rig) -> Vec<Listener> {
    let mut listeners = Vec::new();
    for (by_path, stream) in [(true, true), (true, false), (false, true), (false, false)] {
        let path = rig.outside(&format!("socket-{stream}"));
        let (address, name) = match by_path {
            true => (SocketAddr::from_pathname(&path), format!("{path:?}")),
            false => (
                SocketAddr::from_abstract_name(path.as_os_str().as_encoded_bytes()),
                format!("'\\0' + {path:?}"),
            ),
        };
        listeners.push(if stream {
            let socket = UnixListener::bind_addr(&address.unwrap()).unwrap();
            socket.set_nonblocking(true).unwrap();
            let step = format!("socket.socket(socket.AF_UNIX).connect({name})");
            Listener { step, heard: Box::new(move || socket.accept().is_ok()) }
        } else {
            let socket = UnixDatagram::bind_addr(&address.unwrap()).unwrap();
            socket.set_nonblocking(true).unwrap();
            // One end of a datagram pair can send anywhere, with no call to `socket` or `connect`.
            let step = format!("socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {name})");
            Listener { step, heard: Box::new(move || socket.recv(&mut [0]).is_ok()) }
        });
        if by_path {
            set_mode(&path, 0o777);
        }
    }
    listeners
}

fn steps(listeners: &[Listener]) -> Vec<&str> {
    listeners.iter().map(|listener| &*listener.step).collect()
}

/// Loopback delivery can lag behind the sender on a busy machine.
async fn wait_until_all_hear(listeners: &[Listener]) {
    for listener in listeners {
        while !(listener.heard)() {
            tokio::task::yield_now().await;
        }
    }
}

async fn assert_unreachable(rig: &Rig, listeners: &[Listener]) {
    rig.assert_work_unconfined(&steps(listeners)).await;
    wait_until_all_hear(listeners).await;
    rig.assert_fail_confined(&steps(listeners)).await;
    for listener in listeners {
        assert!(!(listener.heard)(), "{}", listener.step);
    }
}

async fn no_listener_hears_from_a_confined_program(rig: &mut Rig) {
    let mut listeners = unix_listeners(rig);
    listeners.extend([plain_tcp().0, udp()]);
    assert_unreachable(rig, &listeners).await;
}

async fn a_granted_network_leaves_the_queues_port_and_unix_sockets_closed(rig: &mut Rig) {
    let abi = rig.abi().await;
    let (queue, port) = plain_tcp();
    rig.settings.network = Network::Allow { denied_tcp_ports: vec![port] };
    if abi < 4 {
        let refused = Sandbox::new(rig.settings.clone());
        return assert!(matches!(refused, Err(Error::Unavailable { .. })), "{refused:?}");
    }
    let open = [plain_tcp().0, udp()];
    rig.assert_work_confined(&steps(&open)).await;
    wait_until_all_hear(&open).await;

    let mut closed = unix_listeners(rig);
    closed.push(queue);
    assert_unreachable(rig, &closed).await;
    rig.assert_refused(&["socket.socket().bind(('127.0.0.1', 0))"]).await;
}

/// For ways to connect that Landlock's port rules can miss, and that not every kernel has.
async fn assert_no_way_round(rig: &mut Rig, (queue, port): (Listener, u16)) {
    if rig.abi().await < 4 {
        return rig.skip("needs Landlock ABI 4");
    }
    rig.settings.network = Network::Allow { denied_tcp_ports: vec![port] };
    rig.assert_refused_if_possible(&[queue.step]).await;
}

async fn fast_open_does_not_reach_a_closed_port(rig: &mut Rig) {
    let queue = tcp(|to| format!("socket.socket().sendto(b'x', socket.MSG_FASTOPEN, {to})"));
    assert_no_way_round(rig, queue).await;
}

async fn multipath_tcp_does_not_reach_a_closed_port(rig: &mut Rig) {
    let queue = tcp(|to| format!("socket.socket(proto={}).connect({to})", libc::IPPROTO_MPTCP));
    assert_no_way_round(rig, queue).await;
}

async fn connected_pairs_work(rig: &mut Rig) {
    let steps = ["STREAM", "SEQPACKET"].map(|kind| {
        format!("a, b = socket.socketpair(type=socket.SOCK_{kind}); a.send(b'x'); assert b.recv(1) == b'x'")
    });
    rig.assert_work_confined(&steps).await;
}
