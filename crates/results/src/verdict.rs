//! Whether a run's numbers can be relied on. That the engine finished does not settle it.

use serde::{Deserialize, Serialize};

use crate::{Cause, ErrorLog, Severity, Summary};

/// ASHRAE 90.1 Appendix G allows this many.
pub const MAX_UNMET_HOURS: f64 = 300.0;
/// About two for each ten-minute step of a year: something is wrong nearly all the time.
const MANY_WARNINGS: u64 = 100_000;
const CAUSES_SHOWN: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rating {
    /// Nothing in the engine's messages or the unmet hours speaks against the results.
    Sound,
    /// It has results, and reasons to check the model before using them.
    Suspect,
    /// It has no results.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub rating: Rating,
    pub concerns: Vec<String>,
    /// The gravest and most frequent.
    pub causes: Vec<Cause>,
    pub distinct_causes: usize,
}

impl Verdict {
    /// `summary` is `None` for a run that failed. `input_faults` are those found before the engine ran.
    pub fn new(log: &ErrorLog, summary: Option<&Summary>, input_faults: &[String]) -> Self {
        let concerns = summary.map_or_else(Vec::new, |summary| concerns(log, summary));
        let concerns = [input_faults, &concerns].concat();
        let rating = match summary {
            None => Rating::Failed,
            Some(_) if concerns.is_empty() => Rating::Sound,
            Some(_) => Rating::Suspect,
        };
        let causes = log.causes.iter().take(CAUSES_SHOWN).cloned().collect();
        Self { rating, concerns, causes, distinct_causes: log.causes.len() }
    }
}

fn concerns(log: &ErrorLog, summary: &Summary) -> Vec<String> {
    let (severe, warnings) = (log.count(Severity::Severe), log.count(Severity::Warning));
    let unmet = summary.unmet.map_or(0.0, |unmet| unmet.occupied);
    let see = "extract_simulation_errors lists them by cause";
    [
        (severe > 0).then(|| format!("EnergyPlus finished with {severe} severe errors; {see}.")),
        (warnings >= MANY_WARNINGS).then(|| format!("EnergyPlus gave {warnings} warnings; {see}.")),
        (unmet > MAX_UNMET_HOURS).then(|| {
            format!("Unmet hours total {unmet:.1} while occupied, over the usual limit of {MAX_UNMET_HOURS}: check HVAC sizing, setpoints and schedules.")
        }),
    ]
    .into_iter()
    .flatten()
    .collect()
}
