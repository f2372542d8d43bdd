//! One result from the slices'.
//!
//! The first slice is the whole run stopped early, so its results file already has the inputs, the
//! sizing and the design days. The other slices' days are added to it, and its tables are redone.

mod figures;
mod hours;
mod messages;
mod monthly;
mod peaks;
mod series;
mod tables;

use std::path::PathBuf;

use bem_results::{Figures, Sql};

pub(crate) use self::figures::facility_meter;
use crate::days::Days;
use crate::{Judgement, Obstacle, Split, holidays, obstacle, seams};

/// A run whose slices have all been simulated.
pub struct Simulated<'a> {
    split: &'a Split,
    files: &'a [PathBuf],
    results: Vec<Sql>,
    slices: Vec<Days>,
    run: Days,
}

impl<'a> Simulated<'a> {
    /// `files` has each slice's results file.
    pub fn read(split: &'a Split, files: &'a [PathBuf]) -> Result<Self, Obstacle> {
        let (mut results, mut slices) = (Vec::new(), Vec::new());
        for (slice, file) in split.plan.slices.iter().zip(files) {
            let (sql, dates) = (Sql::open(file)?, &split.calendar.dates[slice.start..slice.end]);
            slices.push(Days::read(&sql, &split.requests, dates)?);
            results.push(sql);
        }
        let run = Days::join(&slices, &split.plan)?;
        holidays::check(&results[0], &run.days)?;
        Ok(Self { run, split, files, results, slices })
    }

    pub fn check_seams(&self) -> Result<Judgement, Obstacle> {
        seams::judge(self.split, &self.slices, &self.run)
    }

    /// Turns the first slice's results file into the whole run's.
    pub fn stitch(mut self) -> Result<(), Obstacle> {
        let tables = tables::redo(&self)?;
        self.results.clear();
        let file = bem_results::open_to_change(&self.files[0])?;
        series::join(&file, &self)?;
        tables::write(&file, &tables)?;
        drop(file);
        // A run is of no use without its main figures.
        let figures = Figures::read(&Sql::open(&self.files[0])?)?;
        match figures.summary.unmet.and_then(|unmet| unmet.heating) {
            Some(_) => Ok(()),
            None => obstacle("its slices did not report their unmet hours"),
        }
    }
}
