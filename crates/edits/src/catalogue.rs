//! Every tool of this crate, and the retrofits.

use std::sync::LazyLock;

use crate::Entry;

pub(crate) struct Registered(pub fn() -> Entry);

inventory::collect!(Registered);

/// Puts an [`Edit`](crate::Edit) in the catalogue.
macro_rules! register_edit {
    ($edit:ty) => {
        inventory::submit!($crate::catalogue::Registered($crate::Entry::edit::<$edit>));
    };
}

/// Puts a [`Query`](crate::Query) in the catalogue.
macro_rules! register_query {
    ($query:ty) => {
        inventory::submit!($crate::catalogue::Registered($crate::Entry::query::<$query>));
    };
}

pub(crate) use {register_edit, register_query};

pub static CATALOGUE: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let own = inventory::iter::<Registered>().map(|Registered(entry)| entry());
    let mut all: Vec<_> = own.chain(bem_retrofit::CATALOGUE.iter().map(Entry::retrofit)).collect();
    // They come in the linker's order.
    all.sort_by_key(|entry| entry.name);
    all
});

/// A retrofit's name may be spelt as a measure's, such as `InsulateRoofs`.
pub fn find(name: &str) -> Option<&'static Entry> {
    let named = |name: &str| CATALOGUE.iter().find(|entry| entry.name == name);
    named(name).or_else(|| named(bem_retrofit::find(name)?.name))
}
