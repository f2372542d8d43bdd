//! What can go wrong with a queue. Each message ends with the next step.

use super::Fault;

pub(super) type Result<T, E = QueueError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum QueueError {
    /// The store is down, full or locked. The call may have taken effect; it is safe to repeat.
    #[error("{}; {}", .0.problem, .0.remedy)]
    Unavailable(Fault),
    #[error(
        "this user already has {limit} jobs waiting, which is the limit; \
         let some finish or cancel some, then submit again"
    )]
    BacklogFull { limit: u64 },
    #[error("the {what} takes {size} bytes and the limit is {limit}; make it smaller")]
    TooLarge { what: &'static str, size: usize, limit: usize },
    /// The store cannot be used as it is: its address or password is wrong, or its contents are
    /// damaged or of another version.
    #[error("{}; {}", .0.problem, .0.remedy)]
    Unusable(Fault),
}

impl QueueError {
    /// Whether the same call may succeed later with no change on the caller's side.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }

    pub(super) fn damaged(detail: impl std::fmt::Display) -> Self {
        Self::Unusable(Fault::new(
            format!("the queue holds something that bem-mcp did not write ({detail})"),
            "restore it from a backup, or start with an empty queue",
        ))
    }

    pub(super) fn unknown_format(store: &str, found: &str, known: u32) -> Self {
        Self::Unusable(Fault::new(
            format!("{store} has format {found} and this program reads format {known}"),
            "upgrade bem-mcp, or give it a queue of its own",
        ))
    }

    pub(super) fn into_fault(self) -> Fault {
        match self {
            Self::Unavailable(fault) | Self::Unusable(fault) => fault,
            refusal => Fault::new(refusal.to_string(), "try again"),
        }
    }
}

impl Fault {
    pub fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { problem: problem.into(), remedy: remedy.into() }
    }
}
