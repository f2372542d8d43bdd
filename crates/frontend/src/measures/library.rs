//! The operator's folders of public measures, which every user may read.

use std::path::Path;

use bem_document::text;

use super::{SCRIPTS, XML, child_text};
use crate::call::Call;
use crate::failure::Result;
use crate::roots::{Confined, Roots};
use crate::words::file_name;

/// A gem keeps its scripts in `lib/measures/NAME/`.
const DEPTH: usize = 4;
const MAX_XML_BYTES: u64 = 5_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    Common,
    Comstock,
}

/// What a measure's `measure.xml` says.
pub struct Listed {
    pub name: String,
    pub folder: Confined,
    pub category: &'static str,
    pub display_name: String,
    pub description: String,
    pub arguments: usize,
    /// Whether its name alone means another measure.
    pub needs_its_path: bool,
}

impl Library {
    /// Each category, with the words that put a measure in it. The first that fits decides.
    fn signs(self) -> &'static [(&'static str, &'static [&'static str])] {
        match self {
            Self::Common => &[
                ("visualization", &["viewmodel", "viewdata"]),
                ("reporting", &["reportingmeasure", "reporting."]),
                ("thermostat", &["thermostat", "setpoint"]),
                ("location", &["location", "weather"]),
                ("renewables", &["photovoltaic", "onsitepowergeneration"]),
                ("cost", &["economics.", "cost", "tariff"]),
                ("cleanup", &["orphan", "unused"]),
                ("schedule", &["schedule"]),
                ("idf", &["energyplusmeasure"]),
                ("envelope", &["envelope."]),
                ("loads", &["lighting.", "equipment.", "people.", "idealair", "zoneventilation"]),
                ("hvac", &["hvac."]),
            ],
            Self::Comstock => &[
                ("upgrade", &["|upgrade"]),
                ("setup", &["|create", "|changebuildinglocation", "|simulationsettings"]),
                ("baseline", &["|set", "|add", "|replacebaseline", "baseline"]),
            ],
        }
    }

    pub fn categories(self) -> Vec<&'static str> {
        self.signs().iter().map(|(category, _)| *category).chain(["other"]).collect()
    }

    /// Each measure's folder, by name.
    fn folders(self, call: &Call, roots: &Roots) -> Vec<Confined> {
        let [common, comstock] = call.app.settings.measure_libraries();
        let top = roots.confine(if self == Self::Common { common } else { comstock });
        let Some(top) = top.ok().filter(|top| top.path().is_dir()) else { return Vec::new() };
        let scripts = roots.under(&top, DEPTH, |name| SCRIPTS.contains(&name)).files;
        let mut folders: Vec<_> = scripts
            .iter()
            .filter_map(|script| roots.confine(script.path().parent()?).ok())
            .collect();
        folders.sort();
        // A measure's tests and resources can hold others.
        folders.dedup_by(|inner, outer| inner.path().starts_with(outer.path()));
        folders.sort_by_cached_key(|folder| file_name(folder.path()).to_lowercase());
        folders
    }

    pub fn list(self, call: &Call) -> Result<Vec<Listed>> {
        let roots = call.roots()?;
        let all = folders(call, &roots);
        let listed = |folder: Confined| {
            let name = file_name(folder.path());
            let needs_its_path =
                bem_retrofit::find(&name).is_some() || among(&all, &name) != Some(&folder);
            let bytes =
                roots.confine(&folder.path().join(XML)).and_then(|it| it.read(MAX_XML_BYTES));
            let bytes = bytes.unwrap_or_default();
            let source = text(&bytes);
            let xml = roxmltree::Document::parse(&source).ok();
            let nodes = |tag| {
                xml.iter().flat_map(|xml| xml.descendants()).filter(move |it| it.has_tag_name(tag))
            };
            let stated = |tag| child_text(xml.as_ref()?.root_element(), tag);
            let marks = nodes("tag").chain(nodes("attribute").flat_map(|it| it.children()));
            let marks: String = marks.filter_map(|node| node.text()).collect();
            Listed {
                category: self.category(&name, &marks),
                display_name: stated("display_name").unwrap_or_else(|| name.clone()),
                description: stated("description").unwrap_or_default(),
                arguments: nodes("argument").count(),
                name,
                folder,
                needs_its_path,
            }
        };
        Ok(self.folders(call, &roots).into_iter().map(listed).collect())
    }

    /// `marks` are the tags and attributes of its `measure.xml`.
    fn category(self, name: &str, marks: &str) -> &'static str {
        let words = format!("|{name} {marks}").to_lowercase().replace([' ', '_'], "");
        let fitting =
            self.signs().iter().find(|(_, signs)| signs.iter().any(|it| words.contains(it)));
        fitting.map_or("other", |(category, _)| category)
    }
}

/// Those of both libraries.
pub fn folders(call: &Call, roots: &Roots) -> Vec<Confined> {
    [Library::Common, Library::Comstock].iter().flat_map(|it| it.folders(call, roots)).collect()
}

pub fn among<'a>(folders: &'a [Confined], name: &str) -> Option<&'a Confined> {
    let is_named = |path: &Path| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
    folders.iter().find(|folder| is_named(folder.path()))
}
