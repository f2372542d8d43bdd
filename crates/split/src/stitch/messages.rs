//! One `eplusout.err` from the slices'.

use std::collections::HashSet;

use bem_results::{ErrorLog, Severity};

use crate::Split;

const STARS: &str = "*************";
const UNMATCHED: &str = "The following Report Variables were requested but not generated";
const NO_CARBON_FACTORS: &str = "Requested reporting for Carbon Equivalent Pollution";
const COMPLETED: &str = "EnergyPlus Completed Successfully-- ";

impl Split {
    /// The first slice's file, with what the others added once their days had begun. A recurring
    /// message is counted over each slice's days, overlap included.
    pub fn stitch_messages(&self, files: &[String]) -> String {
        let mut first = messages(&files[0]);
        let mut seen: HashSet<_> = first.iter().map(|message| message[0]).collect();
        let mut added = String::new();
        for (file, slice) in files.iter().zip(&self.plan.slices).skip(1) {
            let from = self.calendar.dates[slice.start];
            let mut title = format!("   {STARS} Fast mode: new in the slice from {from}\n");
            let all = messages(file).into_iter();
            for message in all.skip_while(|it| !it[0].contains("Beginning Simulation")) {
                let (top, says) = (message[0], |text| message.iter().any(|it| it.contains(text)));
                let is_recurring = top.contains(STARS);
                // The whole run would not have warmed up here.
                let is_of_warm_up = says("CheckWarmupConvergence") || says("During Warmup, ");
                if is_a_message(top) && !is_of_warm_up && (is_recurring || seen.insert(top)) {
                    added += &std::mem::take(&mut title);
                    added.extend(message.iter().flat_map(|line| [line, "\n"]));
                }
            }
        }
        let dropped = self.drop_our_requests(&mut first);
        let read = |text: &str| ErrorLog::read(text.as_bytes()).unwrap_or_default();
        let (own, others) = (read(&files[0]), read(&added));
        let count = |severity| own.count(severity).saturating_add(others.count(severity));
        let (warnings, severe) =
            (count(Severity::Warning).saturating_sub(dropped), count(Severity::Severe));

        let mut stitched = String::new();
        for line in first.into_iter().flatten() {
            if line.contains("Simulation Error Summary") || line.contains(COMPLETED) {
                stitched += &std::mem::take(&mut added);
            }
            stitched += &match line.split_once(COMPLETED) {
                Some((stars, _)) => {
                    format!("{stars}{COMPLETED}{warnings} Warning; {severe} Severe Errors.\n")
                }
                None => format!("{line}\n"),
            };
        }
        stitched
    }

    /// Takes out the engine's complaints about outputs that only the slices asked for. Returns by how
    /// many warnings that lowers the count.
    fn drop_our_requests(&self, messages: &mut Vec<Vec<&str>>) -> u64 {
        let requests = &self.requests;
        let is_ours = |line: &str| {
            let named = |name: &str| {
                line.ends_with(&format!("VarName={}, Frequency=Daily", name.to_ascii_uppercase()))
            };
            requests.added.iter().any(|it| named(&it.name))
                && !requests.own.iter().any(|it| named(&it.name))
        };
        let is_listed = |message: &Vec<&str>| message[0].contains("* Key=");
        messages.retain(|message| !(is_listed(message) && is_ours(message[0])));
        let count = messages.len();
        if !messages.iter().any(is_listed) {
            messages.retain(|message| !message[0].contains(UNMATCHED));
        }
        messages.retain(|it| requests.reports_carbon || !it[0].contains(NO_CARBON_FACTORS));
        (count - messages.len()) as u64
    }
}

fn is_a_message(line: &str) -> bool {
    line.contains("** Warning **") || line.contains("** Severe  **")
}

/// Each line, with those that continue it.
fn messages(file: &str) -> Vec<Vec<&str>> {
    let lines: Vec<_> = file.lines().collect();
    lines.chunk_by(|_, next| next.contains("**   ~~~   **")).map(<[_]>::to_vec).collect()
}
