//! Real interpreters work under the filter, with nothing granted to them.

use bem_sandbox::{Command, Network, Outcome};

use crate::rig::{PYTHON, Rig, python};

crate::cases![AtEveryAbi: python_works, AtEveryAbi: ruby_works, Once: a_granted_network_resolves_names];

async fn assert_works(rig: &Rig, interpreter: &str, source: &str) {
    let directory = rig.directory();
    directory.stage_bytes("workout", source.as_bytes()).unwrap();
    let child = rig.spawn(&directory, Command::new(interpreter).arg("workout")).await;
    // Any warning would be a further line.
    assert_eq!(crate::rig::succeed(child).await, ["Café"]);
}

async fn python_works(rig: &mut Rig) {
    assert_works(rig, PYTHON, include_str!("programs/workout.py")).await;
}

async fn ruby_works(rig: &mut Rig) {
    assert_works(rig, "ruby", include_str!("programs/workout.rb")).await;
}

async fn a_granted_network_resolves_names(rig: &mut Rig) {
    rig.settings.network = Network::Allow { denied_tcp_ports: vec![] };
    let source = "import socket; print(socket.getaddrinfo('localhost', 80, socket.AF_INET)[0][4])";
    assert_eq!(
        rig.run(python(source)).await,
        (Outcome::Exited(0), vec!["('127.0.0.1', 80)".into()])
    );
}
