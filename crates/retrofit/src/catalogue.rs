//! Every retrofit, by name.

use std::sync::LazyLock;

use bem_document::same_letters;

use crate::{Entry, costs};

pub static CATALOGUE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    vec![
        Entry::of::<costs::SetLifecycleCostParams>(),
        Entry::of::<costs::AddCostPerFloorArea>(),
        // HVAC and tariffs.
    ]
});

/// By its name in any spelling, such as `InsulateRoofs`.
pub fn find(name: &str) -> Option<&'static Entry> {
    CATALOGUE.iter().find(|entry| same_letters(entry.name, name))
}
