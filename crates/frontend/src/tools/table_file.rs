//! The CSV or Parquet file that an export writes.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Context;
use schemars::JsonSchema;
use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::roots::Confined;
use crate::runs::layout;
use crate::transfer::Room;
use crate::words::shown;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Csv,
    Parquet,
}

pub fn extension(asked: Option<Kind>) -> &'static str {
    if asked == Some(Kind::Parquet) { "parquet" } else { "csv" }
}

/// Where the file goes, and what its name says that it is.
pub fn target(call: &Call, path: &Path, asked: Option<Kind>) -> Result<(Confined, Kind)> {
    let target = call.roots()?.confine_for_writing(path)?;
    let is_named = |kind: &Kind| {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension(Some(*kind))))
    };
    match [Kind::Csv, Kind::Parquet].into_iter().find(is_named) {
        Some(kind) if asked.is_none_or(|asked| asked == kind) && !target.path().is_dir() => {
            Ok((target, kind))
        }
        _ => refuse!(
            "output_path {} must be a file that ends in .csv or .parquet, as its format is.",
            shown(path)
        ),
    }
}

/// A file in the making. It counts against the user's quota, and is hidden until it is kept.
pub struct Draft<'a> {
    path: &'a Path,
    file: NamedTempFile,
    room: Room,
    counted: u64,
}

impl<'a> Draft<'a> {
    pub fn new(call: &Call, target: &'a Confined) -> Result<Self> {
        let (path, room) = (target.path(), call.user.uploads.reserve(0, 1)?);
        let folder = path.parent().unwrap_or(path);
        let file = fs::create_dir_all(folder).and_then(|()| layout::new_file_in(folder));
        Ok(Self { path, file: file.with_context(|| unwritable(path))?, room, counted: 0 })
    }

    /// From its start, to write or to read.
    pub fn open(&self) -> Result<File> {
        Ok(self.file.reopen()?)
    }

    /// Fails once what has been written passes the quota.
    pub fn count_bytes(&mut self) -> Result<()> {
        let size = self.file.as_file().metadata()?.len();
        let earlier = std::mem::replace(&mut self.counted, size);
        self.room.grow(size.saturating_sub(earlier), 0)
    }

    /// Returns its size in bytes.
    pub fn keep(mut self) -> Result<u64> {
        self.count_bytes()?;
        self.file.persist(self.path).with_context(|| unwritable(self.path))?;
        Ok(self.counted)
    }
}

fn unwritable(path: &Path) -> String {
    format!("{} cannot be written; choose another output_path", shown(path))
}
