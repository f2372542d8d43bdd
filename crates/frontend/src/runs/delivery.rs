//! What a caller asked to have done with a run's files once it has ended.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::layout;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub series_csv: bool,
    /// Confined when the run was submitted.
    pub copy_to: Option<PathBuf>,
}

impl Delivery {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    /// The run stands whether or not this works, so what fails comes back as notes.
    pub(super) fn carry_out(&self, folder: &Path, succeeded: bool) -> Vec<String> {
        let outputs = folder.join(layout::OUTPUTS);
        let table = (self.series_csv && succeeded).then(|| {
            let mut file = layout::new_file_in(&outputs)?;
            layout::open_sql(folder)?.write_series(BufWriter::new(&mut file))?;
            file.persist(outputs.join("eplusout.csv"))?;
            anyhow::Ok(())
        });
        let table = table.map(|written| written.context("eplusout.csv was not written"));
        let copy = self.copy_to.as_ref().filter(|_| outputs.exists()).map(|target| {
            copy_outputs(&outputs, target).with_context(|| {
                format!("The engine's files were not copied to {}", target.display())
            })
        });
        table
            .into_iter()
            .chain(copy)
            .filter_map(Result::err)
            .map(|error| format!("{error:#}."))
            .collect()
    }
}

/// Only files that are named as the engine names its outputs, so none of the user's own is replaced.
fn copy_outputs(outputs: &Path, target: &Path) -> io::Result<()> {
    let is_an_output =
        |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b"eplus");
    fs::create_dir_all(target)?;
    if target.canonicalize()? != target {
        return Err(io::Error::other("it has become a link"));
    }
    // Or an earlier run's results would pass for those of one that failed.
    _ = ["eplusout.sql", "eplusout.csv", "eplustbl.htm"]
        .map(|name| fs::remove_file(target.join(name)));
    for entry in fs::read_dir(outputs)?.flatten().filter(is_an_output) {
        let mut copy = layout::new_file_in(target)?;
        io::copy(&mut File::open(entry.path())?, copy.as_file_mut())?;
        copy.persist(target.join(entry.file_name()))?;
    }
    Ok(())
}
