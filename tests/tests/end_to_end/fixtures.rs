//! What every test imports.

pub use bem_tests::fixtures::*;
pub use bem_tests::samples::*;
pub use bem_tests::*;
pub use nix::sys::signal::Signal;
pub use serde_json::{Value, json};

/// Declares a test for each queue from a function of a site that has a worker.
macro_rules! on_both_queues {
    ($(fn $name:ident($site:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn check($site: &Site) $body

            #[test]
            fn embedded() {
                check(&Site::embedded());
            }

            #[test]
            fn redis() {
                let site = Site::redis();
                let _worker = site.worker();
                check(&site);
            }
        }
    )*};
}
pub(crate) use on_both_queues;
