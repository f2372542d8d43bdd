//! What a tool states of itself, and the list of them all.

use std::sync::{LazyLock, OnceLock};

use bem_arguments::{Effect, Group, Signature, given};
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::edits;
use crate::call::Call;
use crate::failure::Result;

const MODEL: &str = "model";

/// Its fields are the arguments, and its doc comment is the description.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const GROUP: Group;
    /// A host may run a tool that only reads without asking its user.
    const EFFECT: Effect;
    /// Whether clients expect a code in `error`, and the words in `message`.
    const ERROR_IS_CODE: bool = false;
    /// Whether it takes the argument `model`, which [`Call::on_model`] and its like then heed.
    const ON_MODEL: bool = false;
    /// Whether it asks another site for something.
    const REACHES_OUT: bool = false;
    /// The page that a host may show with the reply.
    const PAGE: Option<&str> = None;

    /// The reply's keys, without `ok`.
    fn run(self, call: &Call) -> impl Future<Output = Result<Value>> + Send;
}

pub struct Registered(pub fn() -> Declared);

inventory::collect!(Registered);

/// Puts a [`Tool`] in [`TOOLS`].
#[macro_export]
macro_rules! register_tool {
    ($tool:ty) => {
        inventory::submit!($crate::tools::Registered($crate::tools::Declared::of::<$tool>));
    };
}

/// Those that are registered here and in `bem_edits`.
pub static TOOLS: LazyLock<Vec<Declared>> = LazyLock::new(|| {
    let own = inventory::iter::<Registered>().map(|Registered(declare)| declare());
    let edits = bem_edits::CATALOGUE.iter().filter(|entry| entry.is_tool()).map(Declared::of_edit);
    let mut tools: Vec<_> = own.chain(edits).collect();
    tools.sort_by_key(|tool| (tool.group, tool.effect, tool.name));
    tools
});

type Arguments = Map<String, Value>;

enum Work {
    Own(fn() -> Signature, fn(Arguments, Call) -> BoxFuture<'static, Result<Value>>),
    Edit(&'static bem_edits::Entry),
}

pub struct Declared {
    pub name: &'static str,
    pub group: Group,
    pub effect: Effect,
    pub reaches_out: bool,
    pub page: Option<&'static str>,
    pub(super) error_is_code: bool,
    on_model: bool,
    signature: OnceLock<Signature>,
    work: Work,
}

impl Declared {
    pub fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            group: T::GROUP,
            effect: T::EFFECT,
            reaches_out: T::REACHES_OUT,
            page: T::PAGE,
            error_is_code: T::ERROR_IS_CODE,
            on_model: T::ON_MODEL,
            signature: OnceLock::new(),
            work: Work::Own(Signature::of::<T>, |arguments, call| {
                Box::pin(async move { bem_arguments::read::<T>(arguments)?.run(&call).await })
            }),
        }
    }

    fn of_edit(entry: &'static bem_edits::Entry) -> Self {
        Self {
            name: entry.name,
            group: entry.group,
            effect: entry.effect,
            reaches_out: false,
            page: None,
            error_is_code: false,
            on_model: true,
            signature: OnceLock::new(),
            work: Work::Edit(entry),
        }
    }

    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| {
            let own = match self.work {
                Work::Own(describe, _) => describe(),
                Work::Edit(entry) => entry.describe(),
            };
            if self.on_model { with_model(own) } else { own }
        })
    }

    /// Checks the arguments, and does the tool's work.
    pub(super) async fn run(&self, arguments: Arguments, mut call: Call) -> Result<Value> {
        let mut arguments = bem_arguments::check(self.name, &self.signature().schema, arguments)?;
        call.tool = self.name;
        call.model = given(arguments.remove(MODEL).and_then(|it| it.as_str().map(Into::into)));
        match self.work {
            Work::Own(_, run) => run(arguments, call).await,
            Work::Edit(entry) => edits::run(&call, entry, arguments).await,
        }
    }
}

fn with_model(signature: Signature) -> Signature {
    // Most tools have it, so the server's instructions explain it once for them all.
    let description = "\n\nA model's handle. Without it, the current model.";
    signature.with(MODEL, json!({ "type": "string", "description": description }))
}
