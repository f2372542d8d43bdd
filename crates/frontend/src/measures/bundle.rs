//! The files of a workflow's root folder: `workflow.osw`, its seed, `measures/` and `files/`.
//! A single measure travels as a workflow of one step.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bem_document::{Document, Format, MAX_MODEL_BYTES};
use bem_jobs::spec::{SdkJob, Workflow};
use bem_retrofit::Entry;
use bem_simulation::{as_the_engines_read, file_references, osm_outline, weather_reference};
use serde_json::{Map, Value, json};

use super::Measure;
use crate::call::Call;
use crate::failure::{Code, Result, refuse};
use crate::roots::{Confined, Roots, is_epw};
use crate::runs::{Run, layout};
use crate::short_jobs::Files;
use crate::staging::Contents;
use crate::staging::companions::{folders, near_model};
use crate::words::{byte_size, clipped, file_name, merged};
use crate::workspace::{ModelFile, schema, unreadable};

/// The argument that leaves a step out.
const SKIP: &str = "__SKIP__";
/// Of all that is held in memory.
const MAX_BYTES: u64 = 500_000_000;

#[derive(Default)]
pub struct Bundle {
    files: BTreeMap<String, Contents>,
    bytes: u64,
    /// Each measure's own folder, with its name here.
    measures: Vec<(PathBuf, String)>,
    steps: Vec<Value>,
    /// The number, name and arguments of each step that the worker applies itself.
    built_in: Vec<(usize, &'static str, Map<String, Value>)>,
    /// The steps and arguments whose values are paths here, which the host makes absolute.
    file_arguments: Vec<(usize, String)>,
    /// How the seed named a file, by the name that it has for it here.
    written_as: BTreeMap<String, String>,
}

impl Bundle {
    /// The first file of a name stays.
    pub fn add(&mut self, name: String, contents: Contents) -> Result<()> {
        if name.contains(|c: char| c == '\\' || c.is_control()) {
            refuse!("The file {name:?} has a backslash or a control code in its name. Rename it.");
        }
        if self.files.contains_key(&name) {
            return Ok(());
        }
        if let Contents::Bytes(bytes) = &contents {
            self.bytes += bytes.len() as u64;
        }
        if self.bytes > MAX_BYTES {
            refuse!(
                "The measures and their files take more than {}, which is the limit. Remove what they do not read.",
                byte_size(MAX_BYTES)
            );
        }
        self.files.insert(name, contents);
        Ok(())
    }

    /// Puts a file in `files/`, and returns its name. Weather brings its design days and statistics.
    pub fn add_file(&mut self, roots: &Roots, name: &str, file: &Confined) -> Result<String> {
        let name = format!("{}/{name}", layout::FILES);
        if !self.files.contains_key(&name) {
            self.add(name.clone(), Contents::Bytes(file.read(MAX_BYTES)?))?;
        }
        for extension in ["ddy", "stat"].into_iter().filter(|_| is_epw(&name)) {
            if let Some(beside) = roots.in_any_case(&file.path().with_extension(extension)) {
                let name = format!("{}.{extension}", &name[..name.len() - ".epw".len()]);
                self.add(name, Contents::Bytes(beside.read(MAX_BYTES)?))?;
            }
        }
        Ok(name)
    }

    /// Returns its `measure_dir_name` here.
    pub fn add_measure(&mut self, measure: Measure) -> Result<String> {
        if let Some((_, name)) = self.measures.iter().find(|(folder, _)| *folder == measure.folder)
        {
            return Ok(name.clone());
        }
        let mut name = measure.name();
        if self.measures.iter().any(|(_, taken)| *taken == name) {
            name = format!("{name}+{}", self.measures.len());
        }
        for (file, bytes) in measure.sources {
            self.add(format!("measures/{name}/{file}"), Contents::Bytes(bytes))?;
        }
        self.measures.push((measure.folder, name.clone()));
        Ok(name)
    }

    /// An argument that names a file in one of `folders` brings the file along.
    pub fn add_step(
        &mut self,
        roots: &Roots,
        folders: &[PathBuf],
        measure: Measure,
        mut step: Map<String, Value>,
    ) -> Result<()> {
        step.insert("measure_dir_name".into(), self.add_measure(measure)?.into());
        step.remove("result");
        let mut arguments =
            step.get("arguments").and_then(Value::as_object).cloned().unwrap_or_default();
        arguments.retain(|_, value| !value.is_null());
        for (name, value) in &mut arguments {
            if value.is_array() || value.is_object() {
                *value = value.to_string().into();
            }
            let Some(written) = value.as_str().map(|text| text.replace('\\', "/")) else {
                continue;
            };
            let find = |folder: &PathBuf| roots.in_any_case(&folder.join(&written));
            let Some(file) =
                Path::new(&written).extension().and_then(|_| folders.iter().find_map(find))
            else {
                continue;
            };
            if written.contains('/') {
                // In a folder of its own, as two paths can end in one name.
                let own =
                    format!("argument-{}/{}", self.file_arguments.len(), file_name(file.path()));
                *value = self.add_file(roots, &own, &file)?.into();
                self.file_arguments.push((self.steps.len(), name.clone()));
            } else {
                self.add_file(roots, &written, &file)?;
            }
        }
        step.insert("arguments".into(), arguments.into());
        self.steps.push(step.into());
        Ok(())
    }

    /// Its arguments are checked here, as that runs no code.
    pub fn add_built_in(&mut self, entry: &Entry, mut step: Map<String, Value>) -> Result<()> {
        let mut given =
            step.get("arguments").and_then(Value::as_object).cloned().unwrap_or_default();
        given.retain(|_, value| !value.is_null());
        let mut own = given.clone();
        let mark = own.remove(SKIP).unwrap_or_default().to_string().to_lowercase();
        if !["true", "1"].contains(&mark.trim_matches(['"', ' '])) {
            self.built_in.push((self.steps.len(), entry.name, entry.check(own)?));
        }
        // The SDK reads only plain values.
        for value in given.values_mut().filter(|value| value.is_array() || value.is_object()) {
            *value = value.to_string().into();
        }
        step.remove("result");
        step.insert("measure_dir_name".into(), entry.name.into());
        step.insert("arguments".into(), given.into());
        self.steps.push(step.into());
        Ok(())
    }

    /// One measure with a caller's arguments.
    pub fn of(call: &Call, measure: Measure, arguments: Map<String, Value>) -> Result<Self> {
        let (mut bundle, step) =
            (Self::default(), Map::from_iter([("arguments".into(), arguments.into())]));
        bundle.add_step(&call.roots()?, &[PathBuf::new()], measure, step)?;
        Ok(bundle)
    }

    /// Makes a model the seed, with those of its files that can be found.
    pub fn add_seed(&mut self, call: &Call, file: ModelFile) -> Result<()> {
        let (roots, subject) = (call.roots()?, file.subject());
        let is_osm = file.format == Format::Osm;
        let schema = if is_osm {
            osm_outline()
        } else {
            schema(call, file.format, bem_engines::DEFAULT_ENERGYPLUS.release())?
        };
        let mut model = Document::parse(as_the_engines_read(file.bytes), file.format, schema)
            .map_err(unreadable(&subject))?;
        let folders = folders(&file.source, file.format);
        let find = |path: &str| near_model(&roots, &file.source, &folders, path).ok().flatten();
        if let Some(weather) = weather_reference(&model)
            && let Some(found) = find(&weather)
        {
            self.add_file(&roots, weather.rsplit('/').next().unwrap_or_default(), &found)?;
        }
        let mut staged = BTreeMap::new();
        for reference in file_references(&model) {
            if !staged.contains_key(&reference.written) {
                let Some(found) = find(&reference.path) else { continue };
                // The SDK looks only below `files/`, and takes files of one name for the same file.
                let is_taken =
                    self.files.contains_key(&format!("{}/{}", layout::FILES, reference.path));
                let name = match is_taken || reference.path.contains('/') {
                    true => format!("seed-{}/{}", staged.len(), reference.file_name()),
                    false => reference.path.clone(),
                };
                self.add_file(&roots, &name, &found)?;
                self.written_as.insert(name.clone(), reference.written.clone());
                staged.insert(reference.written.clone(), name);
            }
            reference.point_at(&mut model, &staged[&reference.written])?;
        }
        let (name, format) =
            if is_osm { (SdkJob::SEED, Format::Osm) } else { ("seed.idf", Format::Idf) };
        self.add(name.into(), Contents::Bytes(model.convert(format).map_err(unreadable(&subject))?))
    }

    /// What a reporting measure reads.
    pub fn add_results(&mut self, roots: &Roots, run: &Run) -> Result<()> {
        let folder = Path::new(&run.run_dir);
        if !run.course.has_results() || !folder.join(layout::SQL).is_file() {
            return Err(Code::NoSql.because(format!(
                "The run {} ({}) has no results to report on. Give the run_id of one that has succeeded.",
                run.run_id,
                clipped(&run.name, 100)
            )));
        }
        self.add(
            layout::SQL.into(),
            Contents::File(roots.confine(&folder.join(layout::SQL))?.open()?),
        )?;
        let others = ["run/in.osm", "run/in.idf", layout::ERRORS, layout::TABLES]
            .map(|name| (name, folder.join(name)));
        let weather = run.epw_path.as_ref().map(|path| ("run/in.epw", path.into()));
        for (name, path) in others.into_iter().chain(weather).filter(|(_, path)| path.is_file()) {
            self.add(
                name.into(),
                Contents::File(roots.confine(&path)?.open_within(MAX_MODEL_BYTES)?),
            )?;
        }
        Ok(())
    }

    /// The files, with `osw` and the steps as `workflow.osw`; and the parameters for a host.
    pub fn finish(mut self, osw: Value) -> (Files, Value) {
        let own = json!({ "file_paths": [Workflow::GENERATED, layout::FILES], "measure_paths": ["measures"], "steps": self.steps });
        let osw = format!("{:#}\n", merged(osw, own));
        self.files.insert(Workflow::OSW.into(), Contents::Bytes(osw.into()));
        let name = self.measures.first().map(|(_, name)| name);
        (
            self.files.into_iter().collect(),
            json!({ "name": name, "file_arguments": self.file_arguments, "written_as": self.written_as, "built_in": self.built_in }),
        )
    }
}
