//! Users' measures and workflows, as files. Their code runs only on a worker.
//!
//! `bundle` lays out what a worker's host needs, and `osw` fills one from a workflow file.
//! `library` has the operator's public measures, and `gems` what those lack.

mod bundle;
pub mod custom;
pub mod gems;
pub mod library;
pub mod osw;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bem_document::text;
use bem_jobs::spec::SdkRequest;
pub use bem_measures::authoring::MeasureType;
use bem_retrofit::{CATALOGUE, Entry};
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::bundle::Bundle;
use crate::call::Call;
use crate::failure::{Code, Failure, Result, refuse};
use crate::roots::{Confined, Roots};
use crate::short_jobs::{Ended, ask_sdk};
use crate::staging::plain_name;
use crate::transfer::size_of;
use crate::words::{byte_size, clipped, did_you_mean, file_name, shown};

/// In a user's folder.
pub const CUSTOM_MEASURES: &str = "custom_measures";
const SCRIPTS: [&str; 2] = ["measure.rb", "measure.py"];
const XML: &str = "measure.xml";
const MAX_FILES: usize = 2000;
const MAX_BYTES: u64 = 200_000_000;

/// A measure's files, by their names in its folder.
pub type Sources = BTreeMap<String, Vec<u8>>;

pub struct Measure {
    pub folder: PathBuf,
    pub sources: Sources,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Parts {
    /// Without its tests and documents, which can be a hundred times its size.
    ToRun,
    All,
}

impl Measure {
    /// `given` is a folder, its script, or the name of a user's own measure or a library's.
    pub async fn open(call: &Call, given: &str, parts: Parts) -> Result<Self> {
        let given = given.trim().to_owned();
        call.blocking(move |call| {
            let roots = call.roots()?;
            Self::read(&roots, &find(call, &roots, &given)?, parts)
        })
        .await
    }

    fn read(roots: &Roots, folder: &Confined, parts: Parts) -> Result<Self> {
        let subject = format!("The measure {}", folder.path().display());
        if !SCRIPTS.iter().any(|script| folder.path().join(script).is_file()) {
            let inner = roots.under(folder, 3, |name| SCRIPTS.contains(&name)).files;
            let inner: Vec<_> = inner
                .iter()
                .take(5)
                .filter_map(|script| script.path().parent())
                .map(shown)
                .collect();
            let advice = if inner.is_empty() {
                "create_measure writes one".into()
            } else {
                format!("Give one measure's own folder, such as {}", inner.join(", "))
            };
            refuse!("{subject} has no measure.rb or measure.py. {advice}.");
        }
        let mut files = roots.contents(folder)?;
        let left_out: &[&str] = match parts {
            Parts::ToRun => &["tests", "docs", "__pycache__"],
            Parts::All => &["tests/output", "__pycache__"],
        };
        files.retain(|(name, _)| !left_out.iter().any(|part| name.starts_with(part)));
        let bytes: u64 = files.iter().map(|(_, file)| size_of(file.path())).sum();
        if files.len() > MAX_FILES || bytes > MAX_BYTES {
            refuse!(
                "{subject} has {} files of {}, and the limits are {MAX_FILES} and {}. Remove what it does not read.",
                files.len(),
                byte_size(bytes),
                byte_size(MAX_BYTES)
            );
        }
        let read = |(name, file): (PathBuf, Confined)| Ok((shown(&name), file.read(MAX_BYTES)?));
        let sources = files.into_iter().map(read).collect::<Result<_>>()?;
        Ok(Self { folder: folder.path().into(), sources })
    }

    /// Its folder's name in a sandbox.
    pub fn name(&self) -> String {
        Some(plain_name(&self.folder)).filter(|name| !name.is_empty()).unwrap_or("measure".into())
    }

    /// What its `measure.xml` says, which may be out of date.
    pub fn stated_type(&self) -> Option<MeasureType> {
        let xml = text(self.sources.get(XML)?);
        let xml = roxmltree::Document::parse(&xml).ok()?;
        let mut attributes = xml.descendants().filter(|node| node.has_tag_name("attribute"));
        let stated =
            attributes.find(|node| child_text(*node, "name").as_deref() == Some("Measure Type"));
        serde_json::from_value(child_text(stated?, "value")?.into()).ok()
    }
}

fn child_text(node: roxmltree::Node, name: &str) -> Option<String> {
    Some(node.children().find(|child| child.has_tag_name(name))?.text()?.trim().to_owned())
}

/// The built-in measure of this name, unless the user has one of their own by it.
pub async fn built_in(call: &Call, given: &str) -> Result<Option<&'static Entry>> {
    let given = given.trim().to_owned();
    let Some(entry) = bem_retrofit::find(&given).filter(|_| !given.contains('/')) else {
        return Ok(None);
    };
    call.blocking(move |call| {
        let has_a_script = |own: &Confined| SCRIPTS.iter().any(|it| own.path().join(it).is_file());
        let own = users_folder(call, &call.roots()?, given.as_ref(), true).filter(has_a_script);
        Ok(own.is_none().then_some(entry))
    })
    .await
}

fn users_folder(call: &Call, roots: &Roots, path: &Path, is_bare: bool) -> Option<Confined> {
    let places = [
        Some(path.into()),
        is_bare.then(|| call.runs().root().join(CUSTOM_MEASURES).join(path)),
        is_bare.then(|| Path::new("measures").join(path)),
    ];
    let mut folders =
        places.into_iter().flatten().filter_map(|place: PathBuf| roots.confine(&place).ok());
    folders.find(|folder| folder.path().is_dir())
}

fn find(call: &Call, roots: &Roots, given: &str) -> Result<Confined> {
    let path = Path::new(given);
    let is_a_file = [SCRIPTS[0], SCRIPTS[1], XML].iter().any(|name| path.ends_with(name));
    let path = path.parent().filter(|_| is_a_file && given.contains('/')).unwrap_or(path);
    let own = call.runs().root().join(CUSTOM_MEASURES);
    let is_bare = !given.contains('/') && !given.is_empty();
    if let Some(found) = users_folder(call, roots, path, is_bare) {
        return Ok(found);
    }
    if let Some(entry) = bem_retrofit::find(given).filter(|_| is_bare) {
        refuse!("{} is built in, and has no script. apply_measure applies it.", entry.name);
    }
    let public = library::folders(call, roots);
    if let Some(found) = library::among(&public, given) {
        return Ok(found.clone());
    }
    let beside = match is_bare {
        true => own,
        false => roots
            .confine(path)
            .map_err(|failure| failure.about("The measure"))?
            .path()
            .with_file_name(""),
    };
    let others = roots
        .confine(&beside)
        .map(|folder| roots.under(&folder, 2, |name| SCRIPTS.contains(&name)).files);
    let others = others.unwrap_or_default();
    let others = others.iter().filter_map(|script| script.path().parent());
    let names = others.chain(public.iter().map(Confined::path)).map(file_name);
    Err(Code::NotFound.because(format!(
        "The measure {:?} was not found.{} Give its folder as measure_dir; list_custom_measures shows your own, and list_common_measures the catalogue.",
        clipped(given, 300),
        did_you_mean(&file_name(path), names.chain(CATALOGUE.iter().map(|entry| entry.name.into())))
    )))
}

/// What a measure says of itself.
#[derive(Deserialize)]
pub struct Described {
    /// Up to date with the script and the files.
    #[serde(skip)]
    pub xml: Vec<u8>,
    pub name: String,
    pub class_name: String,
    pub measure_type: MeasureType,
    pub language: String,
    pub description: String,
    pub modeler_description: String,
    /// As `list_measure_arguments` gives them.
    pub arguments: Vec<Value>,
}

/// Loads a measure in the sandbox, parses its tests, and refreshes or makes its `measure.xml`.
pub async fn describe(call: &Call, sources: Sources) -> Result<Described> {
    let mut bundle = Bundle::default();
    bundle.add_measure(Measure { folder: "measure".into(), sources })?;
    let mut ended =
        bundle.send(call, SdkRequest::DescribeMeasure, json!({ "refresh": true })).await?;
    let described = reply(&mut ended)?;
    Ok(Described { xml: ended.take(XML)?, ..described })
}

/// A host's reply. A failure comes with the end of the log, where a crash shows its place.
pub fn reply<T: serde::de::DeserializeOwned>(ended: &mut Ended) -> Result<T> {
    ended.reply().map_err(|failure: Failure| failure.with(json!({ "log_tail": ended.log_tail })))
}

impl Bundle {
    /// Sends it to a host, for a request about its first measure.
    pub async fn send(self, call: &Call, request: SdkRequest, more: Value) -> Result<Ended> {
        let (files, parameters) = self.finish(json!({}));
        ask_sdk(call, request, crate::words::merged(parameters, more), files).await
    }
}
