//! The tools. Each is declared once, as a type: its fields are the arguments, its doc comment the
//! description. MCP, `bem-mcp call` and the reference page all come from that.
//! CONTRIBUTING.md shows how to add one.

mod building;
mod calling;
mod copy;
mod declaration;
mod diagnosis;
mod discovery;
mod edits;
mod files;
mod hvac;
mod measures;
mod metering;
mod model;
mod reference;
mod results;
mod retention;
mod retrofits;
mod runs;
mod server;
mod simulate;
mod skills;
mod studies;
mod table_file;
mod transfer;
mod typical;
pub mod views;

pub use bem_arguments::{Effect, Group};
use bem_arguments::{either, given, number, page_size, yes};
use bem_edits::replies::page;

pub use self::calling::call;
use self::calling::dispatch;
use self::declaration::Registered;
pub use self::declaration::{Declared, TOOLS, Tool};
pub use self::model::Lookup;
pub use self::reference::markdown;
pub use self::results::RunLookup;
pub use self::simulate::{RunSimulation, simulation_reply};
pub use self::transfer::FILE_MANAGER;
use crate::words::merged;
