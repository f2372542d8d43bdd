//! The timings of a tool or a command, judged, and the page that has them all.

use super::clock::{Seconds, Timing};
use super::targets::{ANY_OTHER_CALL_SECONDS, Baseline, Job};
use crate::Report;

/// Each list has the small input's timing and then the large one's, or is empty.
pub struct Row {
    pub name: String,
    pub job: Job,
    pub baseline: Baseline,
    /// Over stdio, or of the command.
    pub own: Vec<Timing>,
    pub http: Vec<Timing>,
    pub peer: Vec<Timing>,
}

fn both(timings: &[Timing]) -> Option<[Seconds; 2]> {
    match timings {
        [Ok(small), Ok(large)] => Some([*small, *large]),
        _ => None,
    }
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.*}", usize::from(seconds < 0.01), seconds * 1000.0)
}

fn cell(timings: &[Timing], part: fn(&Seconds) -> f64) -> String {
    let shown =
        |timing: &Timing| timing.as_ref().map_or("refused".into(), |it| milliseconds(part(it)));
    timings.iter().map(shown).collect::<Vec<_>>().join("; ")
}

impl Row {
    pub fn new(name: String, job: Job, baseline: Baseline) -> Self {
        Self { name, job, baseline, own: Vec::new(), http: Vec::new(), peer: Vec::new() }
    }

    pub fn of_command(command: &str) -> Self {
        let words: Vec<_> = command.split(' ').filter(|word| !word.starts_with('{')).collect();
        Self::new(format!("`bem-mcp {}`", words.join(" ")), Job::Whole, Baseline::None)
    }

    /// Both interfaces do the same work, so a slow spell during only one of them is not growth.
    fn growth(&self) -> Option<(String, bool)> {
        let pairs = [&self.own, &self.http].into_iter().filter_map(|timings| both(timings));
        let [small, large] = pairs.clone().next()?;
        let is_met =
            pairs.into_iter().any(|[small, large]| self.job.allows(small.usual, large.usual));
        Some((format!("{:.1}×, {}", large.usual / small.usual, self.job.words()), is_met))
    }

    fn target(&self) -> Option<(String, bool)> {
        let [small, large] = both(&self.own).or(both(&self.http))?.map(|it| it.usual);
        let theirs = || Some(both(&self.peer)?.map(|it| it.usual));
        Some(match self.baseline {
            Baseline::Idfkit(ratio) => {
                let [their_small, their_large] = theirs()?;
                let [on_small, on_large] = [their_small / small, their_large / large];
                let words = format!("{on_small:.1}×; {on_large:.1}×, of 3×; {ratio}×");
                (words, on_small >= 3.0 && on_large >= ratio)
            }
            Baseline::IdfkitOnEngine => {
                let is_met = theirs()?
                    .iter()
                    .zip([small, large])
                    .all(|(theirs, own)| own <= 1.03 * theirs + 0.15);
                ("peer + 3 % + 0.15 s".into(), is_met)
            }
            Baseline::Sdk(part) => (format!("SDK, in `{part}`"), true),
            Baseline::AnyOtherCall => (
                format!("{} ms", milliseconds(ANY_OTHER_CALL_SECONDS)),
                small <= ANY_OTHER_CALL_SECONDS,
            ),
            Baseline::None => return None,
        })
    }

    fn cells(&self) -> [String; 7] {
        let marked = |verdict: Option<(String, bool)>| match verdict {
            Some((words, false)) => format!("{words}, **missed**"),
            other => other.unwrap_or_default().0,
        };
        let usual = |timings| cell(timings, |it| it.usual);
        [
            self.name.clone(),
            usual(&self.own),
            cell(&self.own, |it| it.first),
            usual(&self.http),
            marked(self.growth()),
            usual(&self.peer),
            marked(self.target()),
        ]
    }

    /// A refusal of ours leaves a tool without its timing, which is a miss.
    pub fn report(&self, report: &mut Report) {
        let [name, own, first, http, growth, peer, target] = self.cells();
        let named = [
            ("", own),
            ("first ", first),
            ("HTTP ", http),
            ("growth ", growth),
            ("idfkit-mcp ", peer),
            ("target ", target),
        ];
        let parts = named.iter().filter(|(_, cell)| !cell.is_empty());
        let parts: Vec<_> = parts.map(|(what, cell)| format!("{what}{cell}")).collect();
        report.figure(&name.replace('`', ""), parts.join(" | "));
        report.missed += [self.growth(), self.target()].iter().flatten().filter(|it| !it.1).count();
        if let Some(Err(refusal)) = self.own.iter().chain(&self.http).find(|it| it.is_err()) {
            report.target("  refused", refusal.clone(), "a timing", false);
        }
        if let Some(Err(refusal)) = self.peer.iter().find(|it| it.is_err()) {
            report.figure("  idfkit-mcp refused", refusal.clone());
        }
    }
}

pub fn page(tools: &[Row], commands: &[Row]) -> String {
    let table = |heads: [&str; 7], columns: &[usize], rows: &[Row]| {
        let line = |cells: [String; 7]| {
            let cells: Vec<_> = columns.iter().map(|at| cells[*at].as_str()).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        let rule = format!("|{}\n", "---|".repeat(columns.len()));
        line(heads.map(String::from))
            + &rule
            + &rows.iter().map(Row::cells).map(line).collect::<String>()
    };
    let heads = ["Tool", "stdio", "First call", "HTTP", "Growth, and job", "idfkit-mcp", "Target"];
    let tools = table(heads, &[0, 1, 2, 3, 4, 5, 6], tools);
    let heads = ["Command", "Time", "First time", "", "Growth, and job", "", ""];
    format!(
        "# The speed of each tool\n\n\
         Generated by the benchmark's part `tools`; [performance.md](performance.md#every-tool) has \
         the method. Times are in milliseconds: on the small input, and then on the one that is ten \
         times as large.\n\n## Tools\n\n{tools}\n## Commands\n\n{}",
        table(heads, &[0, 1, 2, 4], commands)
    )
}
