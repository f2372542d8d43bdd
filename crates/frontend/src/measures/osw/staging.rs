//! Finds a workflow's seed, weather, measures and other files.

use std::collections::HashSet;
use std::path::PathBuf;

use bem_document::{Document, Format, MAX_MODEL_BYTES};
use bem_engines::DEFAULT_ENERGYPLUS;
use bem_retrofit::Entry;
use bem_simulation::{Needs, Period, as_the_engines_read, osm_outline, weather_reference};
use serde_json::{Map, Value, json};

use super::{Osw, StagedWorkflow, Weather, is_from_elsewhere, path_in};
use crate::call::Call;
use crate::failure::{Code, Failure, Result, refuse};
use crate::measures::{Bundle, CUSTOM_MEASURES, Measure, MeasureType, Parts, XML, library};
use crate::roots::{Confined, Roots};
use crate::staging::companions::{self, near_model};
use crate::staging::{
    Contents, Remarks, check_links, migrate_for_run, plain_name, read_weather, stated_version,
};
use crate::transfer::size_of;
use crate::words::{byte_size, clipped, file_name, merged, shown};
use crate::workspace::{schema, unreadable};

const MAX_STEPS: usize = 500;
/// A folder of files goes along whole if it is no larger, since a measure may look for any of them.
const MAX_FOLDER: (usize, u64) = (500, 100_000_000);
/// After the workflow's own, as in the SDK.
const FILE_FOLDERS: [&str; 5] = ["files", "weather", "../../files", "../../weather", ""];
const MEASURE_FOLDERS: [&str; 3] = ["measures", "../../measures", ""];
/// Where things lie is for the sandbox to decide, and the rest is from an earlier run.
const DROPPED_KEYS: [&str; 11] = [
    "root",
    "run_directory",
    "out_name",
    "seed_file",
    "weather_file",
    "completed_status",
    "completed_at",
    "started_at",
    "current_step",
    "eplusout_err",
    "hash",
];

impl Osw {
    /// `weather` replaces the workflow's own. An error is the list of its faults.
    pub fn stage(
        &self,
        call: &Call,
        weather: Option<&str>,
    ) -> Result<Result<StagedWorkflow, Vec<String>>> {
        let mut staging = Staging {
            call,
            osw: self,
            roots: call.roots()?,
            folders: self.folders(&call.roots()?, "file_paths", &FILE_FOLDERS),
            bundle: Bundle::default(),
            remarks: Remarks::default(),
            issues: Vec::new(),
        };
        let seed = staging.checked(Staging::seed).flatten();
        let (seed_name, model) = seed.unzip();
        // First, so that no other file of its name takes its place.
        let weather = staging.checked(|staging| staging.weather(weather, model.as_ref()));
        let types = staging.steps(model.as_ref().map(Document::format));
        let needs = model.as_ref().and_then(|model| Needs::of(model, Period::AsSaved).ok());
        if let (Some(None), Some(reason)) = (&weather, needs.and_then(|needs| needs.weather))
            && !types.contains(&MeasureType::Model)
        {
            staging.issues.push(format!("No weather file: the seed {reason}, and no EPW was found. Set weather_file, or pass epw_path."));
        }
        if !types.is_empty() {
            staging.checked(Staging::whole_folders);
        }
        let Staging { bundle, remarks, issues, .. } = staging;
        if !issues.is_empty() {
            return Ok(Err(issues));
        }
        let (weather, mut json) = (weather.flatten(), self.json.clone());
        json.retain(|key, value| !DROPPED_KEYS.contains(&key.as_str()) && !value.is_null());
        json.extend(seed_name.map(|name| ("seed_file".into(), name.into())));
        json.extend(
            weather.as_ref().map(|weather| ("weather_file".into(), weather.name.clone().into())),
        );
        let (files, parameters) = bundle.finish(json.into());
        Ok(Ok(StagedWorkflow {
            source: self.source.clone(),
            source_hash: self.source_hash,
            files,
            has_reporting_measures: types.contains(&MeasureType::Reporting),
            parameters: merged(parameters, json!({ "types": types })),
            weather,
            remarks,
        }))
    }
}

struct Staging<'a> {
    call: &'a Call,
    osw: &'a Osw,
    roots: Roots,
    /// Where its files are looked for.
    folders: Vec<PathBuf>,
    bundle: Bundle,
    remarks: Remarks,
    issues: Vec<String>,
}

impl Staging<'_> {
    fn checked<T>(&mut self, part: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        part(self).map_err(|failure| self.issues.push(failure.message)).ok()
    }

    fn find(&self, key: &str, advice: &str) -> Result<Option<Confined>> {
        let Some(written) = self.osw.path_at(key) else {
            return match self.osw.json.get(key) {
                None | Some(Value::Null | Value::String(_)) => Ok(None),
                Some(_) => refuse!("{key} must be a path."),
            };
        };
        let subject = format!("The {key} {:?}", clipped(&written, 300));
        let found = near_model(&self.roots, &self.osw.source, &self.folders, &written);
        let missing = || {
            Code::NotFound.because(format!("{subject} was not found in the workflow's file_paths, in files or beside it. {advice}."))
        };
        found.map_err(|failure| failure.about(&subject))?.ok_or_else(missing).map(Some)
    }

    /// Its name here, and as much of it as has been parsed.
    fn seed(&mut self) -> Result<Option<(String, Document)>> {
        let Some(source) = self.find("seed_file", "Correct its path")? else { return Ok(None) };
        let subject = format!("The seed_file {}", source.path().display());
        let Some(format) = Format::of(source.path()).filter(|&format| format != Format::EpJson)
        else {
            refuse!("{subject} is not an .osm or .idf file. Give one of those.");
        };
        let bytes = as_the_engines_read(source.read(MAX_MODEL_BYTES)?);
        let release = DEFAULT_ENERGYPLUS.release();
        let own = stated_version(&subject, &bytes, format)?.unwrap_or(release);
        let schema =
            if format == Format::Osm { osm_outline() } else { schema(self.call, format, own)? };
        let mut model = Document::parse(bytes, format, schema).map_err(unreadable(&subject))?;
        if format == Format::Osm {
            self.remarks.concerns.extend(check_links(&subject, &model)?);
        } else if own != release {
            self.remarks
                .notes
                .extend(migrate_for_run(self.call, &subject, &mut model, own, release)?);
        }
        for companion in companions::stage_among(
            &self.roots,
            &source,
            &self.folders,
            &mut model,
            &mut self.remarks.notes,
        )? {
            self.bundle.add(companion.name, companion.contents)?;
        }
        let name = plain_name(&source.path().with_extension(format.extension()));
        self.bundle
            .add(name.clone(), Contents::Bytes(model.to_bytes().map_err(unreadable(&subject))?))?;
        self.folders.extend(companions::folders(&source, format).into_iter().take(1));
        Ok(Some((name, model)))
    }

    /// The caller's, or else the workflow's, or else the seed's if that can be found.
    fn weather(&mut self, given: Option<&str>, seed: Option<&Document>) -> Result<Option<Weather>> {
        let named = match given {
            Some(given) => Some(self.roots.find_weather(given)?),
            None => self.find("weather_file", "Correct its path, or pass epw_path")?,
        };
        let seeds = || {
            near_model(&self.roots, &self.osw.source, &self.folders, &weather_reference(seed?)?)
                .ok()?
        };
        let Some(source) = named.or_else(seeds) else { return Ok(None) };
        let (source_hash, weather) = read_weather(&source)?;
        if !weather.gaps.is_empty() {
            self.remarks.concerns.push(format!(
                "The weather file lacks {}, which the engine made up.",
                weather.gaps
            ));
        }
        // The SDK writes its path into the model.
        let name = plain_name(source.path());
        self.bundle.add(format!("files/{name}"), Contents::Bytes(weather.bytes))?;
        let name = self.bundle.add_file(&self.roots, &name, &source)?;
        Ok(Some(Weather { source, source_hash, name }))
    }

    fn steps(&mut self, seed: Option<Format>) -> Vec<MeasureType> {
        let steps = match self.osw.json.get("steps") {
            None | Some(Value::Null) => &[][..],
            Some(Value::Array(steps)) if steps.len() <= MAX_STEPS => steps,
            Some(_) => {
                self.issues.push(format!("steps must be a list of at most {MAX_STEPS} objects."));
                &[]
            }
        };
        let mut types = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let earliest = types
                .last()
                .copied()
                .or(seed.filter(|&seed| seed == Format::Idf).map(|_| MeasureType::EnergyPlus));
            let about_it = |failure: Failure| failure.about(&format!("Step {}:", index + 1));
            types.extend(self.checked(|staging| staging.step(step, earliest).map_err(about_it)));
        }
        types
    }

    fn step(&mut self, step: &Value, earliest: Option<MeasureType>) -> Result<MeasureType> {
        let (Some(fields), Some(written)) = (step.as_object(), path_in(&step["measure_dir_name"]))
        else {
            refuse!("it has no measure_dir_name. Give the name of its measure's folder.");
        };
        if !matches!(step["arguments"], Value::Null | Value::Object(_)) {
            refuse!("its arguments must be an object, of names and values.");
        }
        let name = clipped(&written, 300);
        let own = self.find_measure(&written);
        let is_bare = !written.contains('/');
        if let Some(entry) = bem_retrofit::find(&written).filter(|_| own.is_none() && is_bare) {
            return self.built_in_step(entry, fields, earliest);
        }
        let public =
            || library::among(&library::folders(self.call, &self.roots), &written).cloned();
        let Some(folder) = own.or_else(public) else {
            refuse!(
                "the measure {name:?} was not found in the allowed directories. Put its folder in {}, or list its place in measure_paths.",
                shown(&self.osw.folder().join("measures"))
            );
        };
        let measure = Measure::read(&self.roots, &folder, Parts::ToRun)?;
        let Some(own) = measure.stated_type() else {
            refuse!(
                "the measure {name:?} has no measure.xml that gives its Measure Type. Add one, as create_measure does."
            );
        };
        if earliest > Some(own) {
            refuse!(
                "the measure {name:?} is out of order. Model measures come first and need an OSM, then EnergyPlus measures, then reporting measures."
            );
        }
        self.bundle.add_step(&self.roots, &self.folders, measure, fields.clone())?;
        Ok(own)
    }

    /// It acts on the OSM until that is translated, and then on the IDF.
    fn built_in_step(
        &mut self,
        entry: &Entry,
        step: &Map<String, Value>,
        earliest: Option<MeasureType>,
    ) -> Result<MeasureType> {
        let (name, own) = (entry.name, earliest.unwrap_or(MeasureType::Model));
        match own {
            MeasureType::Reporting => refuse!(
                "the measure {name:?} is out of order. It changes the model, so put it before the reporting measures."
            ),
            MeasureType::EnergyPlus if entry.needs_osm => refuse!(
                "the measure {name:?} needs an OSM. Give one as the seed, and put this step before the EnergyPlus measures."
            ),
            _ => self.bundle.add_built_in(entry, step.clone()).map(|()| own),
        }
    }

    fn find_measure(&self, written: &str) -> Option<Confined> {
        let mut folders = self.osw.folders(&self.roots, "measure_paths", &MEASURE_FOLDERS);
        folders.push(self.call.runs().root().join(CUSTOM_MEASURES));
        let written = match is_from_elsewhere(&self.roots, written) {
            true => written.trim_end_matches('/').rsplit('/').next()?,
            false => written,
        };
        folders.iter().map(|folder| folder.join(written)).find_map(|place| {
            let as_written = self.roots.confine(&place).ok().filter(|it| it.path().is_dir());
            as_written.or_else(|| {
                let xml = self.roots.in_any_case(&place.join(XML))?;
                self.roots.confine(xml.path().parent()?).ok()
            })
        })
    }

    fn whole_folders(&mut self) -> Result<()> {
        let mut seen = HashSet::new();
        let folders = self.folders.iter().filter_map(|folder| self.roots.confine(folder).ok());
        // A folder that holds the workflow is the project, with its runs and its measures.
        let folders = folders.filter(|folder| {
            folder.path().is_dir() && !self.osw.folder().starts_with(folder.path())
        });
        for folder in folders.filter(|folder| seen.insert(folder.clone())) {
            let files = self.roots.contents(&folder)?;
            let bytes: u64 = files.iter().map(|(_, file)| size_of(file.path())).sum();
            if files.len() > MAX_FOLDER.0 || bytes > MAX_FOLDER.1 {
                self.remarks.notes.push(format!(
                    "The folder {} has over {} files or {}, so measures saw only those of its files that the workflow names.",
                    file_name(folder.path()), MAX_FOLDER.0, byte_size(MAX_FOLDER.1)
                ));
                continue;
            }
            for (name, file) in files {
                self.bundle.add_file(&self.roots, &shown(&name), &file)?;
            }
        }
        Ok(())
    }
}
