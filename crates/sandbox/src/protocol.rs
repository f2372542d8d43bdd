//! The lines of JSON on the control socket. Both ends are the same executable, so it has no version.
//!
//! The caller sends a [`Plan`], then any number of [`NewTimeout`]s. The end of its stream, whether
//! by request or by death, means "kill". The supervisor answers with [`Event`]s.

use std::{ffi::OsString, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{Identity, Limits, Network, Outcome, layers::Layers};

/// Paths are `OsString`s because JSON can hold those even when they are not UTF-8.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub layers: Layers,
    pub network: Network,
    pub limits: Limits,
    /// Present exactly when `layers.own_uid` is set.
    pub identity: Option<Identity>,
    pub directory: OsString,
    /// `None` is the current executable.
    pub program: Option<OsString>,
    pub args: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub readable: Vec<OsString>,
    pub timeout: Option<Duration>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct NewTimeout(pub Duration);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Event {
    /// The launcher has executed the program, or has failed and is about to exit.
    Launched { pid: i32 },
    /// Every process of the tree is dead and reaped.
    Ended(Outcome),
}

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("messages hold only plain data");
    line.push(b'\n');
    line
}
