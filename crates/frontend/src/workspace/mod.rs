//! The models that users have open.
//!
//! ```text
//! current            which model a call means: each connection or session has its own
//! memory             the models in memory, each used by one call at a time
//! model              a document and its revisions
//! journal, shelf     what is stored, and survives the process
//! loading, saving    users' own files
//! made               the files of templates and imports
//! ```

mod current;
mod journal;
mod loading;
pub mod made;
mod memory;
mod model;
pub mod saving;
mod shelf;

use bem_document::Document;
use serde_json::Value;

pub use self::current::{Access, Workspace};
pub use self::journal::Journal;
pub use self::loading::{Loaded, ModelFile, Reading, schema, unreadable};
pub use self::memory::Memory;
pub use self::model::Model;
pub use self::shelf::Shelf;
use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::words::merged;

// Boxed, so that what runs it is not compiled again for each tool.
type Work<T> = Box<dyn FnOnce(&mut Model, &Call) -> Result<T> + Send>;

impl Call {
    /// Makes a new model the current one. The reply is `describe`'s, and names the model.
    pub async fn adopt(
        &self,
        loaded: Loaded,
        summary: String,
        describe: impl FnOnce(&Model) -> Value + Send + 'static,
    ) -> Result<Value> {
        self.blocking(move |call| {
            let (shelf, memory, user) = (&call.user.models, &call.app.models, &call.user.name);
            let model = Model::create(call, loaded, summary)?;
            let (reply, handle) = (merged(describe(&model), model.stamp()), model.handle.clone());
            *memory.place(user, &handle).blocking_lock() = Some(model);
            let previous = call.workspace.current(shelf);
            call.workspace.make_current(shelf, &handle)?;
            previous.inspect(|previous| memory.release(user, previous));
            memory.trim();
            Ok(reply)
        })
        .await
    }

    /// This call, as if it had named another model.
    pub fn about(&self, model: Option<String>) -> Self {
        let mut call = self.clone();
        call.model = model;
        call
    }

    /// The handle of the model that this call names, or else of the current one.
    pub fn model_handle(&self, access: Access) -> Result<String> {
        match &self.model {
            Some(given) => self.user.models.handle(given),
            None => self.workspace.meant(&self.user.models, access),
        }
    }

    /// Runs `work` on one model, off the async threads, while other calls on that model wait.
    pub async fn with_model<T: Send + 'static>(
        &self,
        handle: String,
        work: impl FnOnce(&mut Model, &Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with_model_boxed(handle, Box::new(work)).await
    }

    async fn with_model_boxed<T: Send + 'static>(
        &self,
        handle: String,
        work: Work<T>,
    ) -> Result<T> {
        let mut place = self.app.models.place(&self.user.name, &handle).lock_owned().await;
        self.blocking(move |call| {
            let unusable = |failure: Failure| Failure {
                message: format!(
                    "The model {handle} cannot be opened: {failure}. Load its file again."
                ),
                ..failure
            };
            // It is out of its place meanwhile, so that a panic leaves no half-edited model there.
            let mut model = match place.take() {
                Some(model) => model,
                None => {
                    call.app.models.trim();
                    Model::reopen(call, &handle).map_err(unusable)?
                }
            };
            let result = model.in_turn(call, |model| work(model, call)).map_err(unusable)?;
            *place = Some(model);
            result
        })
        .await
    }

    /// The reply is `work`'s, and names the model and its revision afterwards.
    pub async fn on_model(
        &self,
        access: Access,
        work: impl FnOnce(&mut Model, &Self) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let stamped =
            |model: &mut Model, call: &Self| Ok(merged(work(model, call)?, model.stamp()));
        self.with_model(self.model_handle(access)?, stamped).await
    }

    pub async fn read_model(
        &self,
        read: impl FnOnce(&Document) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        self.on_model(Access::Read, |model, _| read(model.document())).await
    }
}
