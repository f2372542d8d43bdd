//! What the tables mean. Every figure is in SI, whichever units the model asked for.

mod end_uses;
mod envelope;
mod loads;
mod monthly;
mod peaks;
mod sizing;
mod summary;
mod zones;

pub use end_uses::{EndUse, EndUses};
pub use envelope::{ConstructionTotal, Envelope, EnvelopeTables, Opaque, Window};
pub use loads::ZoneLoads;
pub use monthly::{MonthlyEnergy, MonthlyFuel};
pub use peaks::{LoadComponent, Peak, PeakLoads, ZonePeak};
pub use sizing::{SizedComponent, SizedValue, Sizing, SizingTables, SystemLoad, ZoneLoad};
pub use summary::{Energy, Simulated, Summary, UnmetHours};
pub use zones::{Zone, ZoneUnmet};

pub(crate) const ANNUAL: &str = "AnnualBuildingUtilityPerformanceSummary";
const INPUTS: &str = "InputVerificationandResultsSummary";
