//! Writing measures.

use bem_measures::authoring::{self, Argument, Blank, Edit, Files, Language, MeasureType, Name};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::measures::custom::{self, Shelf};
use crate::measures::describe;
use crate::tools::{Effect, Group, Tool, page};
use crate::words::{merged, shown};

/// Write an OpenStudio measure from the body of its run method.
///
/// The result is a standard folder, with measure.xml, tests and a README, for test_measure,
/// apply_measure and other OpenStudio tools. Look up methods with search_api and HVAC code with
/// search_wiring_patterns first. A measure of the same name is replaced, and kept where the reply
/// says.
///
/// Topics: new custom script, author, Ruby, Python, automate, reusable, code.
#[derive(Deserialize, JsonSchema)]
pub struct CreateMeasure {
    /// The folder's name: a letter, then letters, digits and underscores, as in set_lighting_power.
    ///
    /// In short: As set_lighting_power.
    name: String,
    /// For users.
    description: String,
    /// The code, at any indentation. It has `runner` (registerInfo, registerError,
    /// registerFinalCondition, registerValue), a variable for each argument, and `model`. An
    /// EnergyPlus measure has `workspace` instead; a reporting measure has `model` and `sql`.
    ///
    /// In short: Code with `runner`, the arguments as variables, and `model` (or `workspace`, or
    /// `sql` too).
    run_body: String,
    language: Language,
    /// Objects with name, type (Boolean, Double, Integer, String or Choice), and optionally
    /// display_name, description, units, required (true), default_value and a Choice's values.
    ///
    /// In short: Each with name, type (Boolean, Double, Integer, String, Choice), default_value and
    /// values.
    #[serde(default)]
    #[schemars(with = "Vec<Map<String, Value>>")]
    arguments: Vec<Value>,
    /// Where measure libraries file it, such as Electric Lighting.Lighting Equipment.
    ///
    /// In short: For libraries.
    #[serde(default = "usual_tag")]
    taxonomy_tag: String,
    /// For modellers.
    #[serde(default)]
    modeler_description: String,
    /// Whether it changes the model, changes the translated IDF, or reads results.
    ///
    /// In short: What it works on.
    #[serde(default)]
    measure_type: MeasureType,
}

fn usual_tag() -> String {
    "Whole Building.Space Types".into()
}

crate::register_tool!(CreateMeasure);

impl Tool for CreateMeasure {
    const NAME: &str = "create_measure";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        let name = Name::new(&self.name)?;
        let (language, measure_type) = (self.language, self.measure_type);
        let edit = Edit {
            description: Some(self.description),
            modeler_description: Some(self.modeler_description),
            arguments: Some(Argument::parse_all(&self.arguments)?),
            run_body: Some(self.run_body),
        };
        let (taxonomy_tag, uid) = (&self.taxonomy_tag, &uuid::Uuid::new_v4().to_string());
        let blank = Blank { name: &name, language, measure_type, taxonomy_tag, uid }.files()?;
        let files = checked(call, &name, &edit, blank).await?;

        let shelf = Shelf::lock(call, &name).await?;
        let reply = json!({
            "measure_dir": shown(shelf.folder()),
            "class_name": name.class(),
            "language": language.name(),
            "measure_type": measure_type.name(),
            "script_file": language.script(),
        });
        let reply = merged(reply, verdict(&edit, &files));
        let earlier = call.blocking(move |call| shelf.put(call, &files)).await?;
        let earlier = earlier.map(|folder| json!({ "replaced_measure_dir": shown(&folder) }));
        Ok(merged(reply, earlier.unwrap_or_default()))
    }
}

/// Change parts of a measure that create_measure wrote.
///
/// What is not given stays as it is, as do changes made to its files by hand. If the result does
/// not load, nothing changes.
///
/// Topics: fix, modify, update my script, bug, add an argument.
#[derive(Deserialize, JsonSchema)]
pub struct EditMeasure {
    measure_name: String,
    /// Replaces the whole body, as in create_measure.
    ///
    /// In short: The whole body.
    run_body: Option<String>,
    /// Replaces all the arguments, as in create_measure.
    ///
    /// In short: All of them.
    #[schemars(with = "Option<Vec<Map<String, Value>>>")]
    arguments: Option<Vec<Value>>,
    /// For users.
    description: Option<String>,
    /// For modellers.
    modeler_description: Option<String>,
}

crate::register_tool!(EditMeasure);

impl Tool for EditMeasure {
    const NAME: &str = "edit_measure";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Destroys;

    async fn run(self, call: &Call) -> Result<Value> {
        let name = Name::new(&self.measure_name)?;
        let edit = Edit {
            description: self.description,
            modeler_description: self.modeler_description,
            arguments: self.arguments.as_deref().map(Argument::parse_all).transpose()?,
            run_body: self.run_body,
        };
        if edit.parts().is_empty() {
            refuse!(
                "Nothing to change. Give run_body, arguments, description or modeler_description."
            );
        }
        let shelf = Shelf::lock(call, &name).await?;
        let old = shelf.read(call).await?;
        let mut files = checked(call, &name, &edit, old.clone()).await?;
        let reply = json!({ "measure_dir": shown(shelf.folder()), "changes_made": edit.parts() });
        let reply = merged(reply, verdict(&edit, &files));
        files.retain(|name, contents| old.get(name) != Some(contents));
        call.blocking(move |call| shelf.rewrite(call, &files)).await?;
        Ok(reply)
    }
}

/// The edited files, once the sandbox has loaded them and brought `measure.xml` up to date.
async fn checked(call: &Call, name: &Name, edit: &Edit, mut files: Files) -> Result<Files> {
    files.extend(edit.apply(name, &files)?);
    let described = describe(call, files.clone()).await.map_err(|failure| {
        let failure = match authoring::in_terms_of_body(&failure.message, &files) {
            Some(message) => {
                Failure::new(message).with(json!({ "validation": { "syntax_ok": false } }))
            }
            None => failure,
        };
        Failure { message: format!("{} Nothing was saved.", failure.message), ..failure }
    })?;
    files.insert("measure.xml".into(), described.xml);
    Ok(files)
}

/// Also names the variables that could not have their arguments' names.
fn verdict(edit: &Edit, files: &Files) -> Value {
    let written = Language::of(files).zip(edit.arguments.as_deref());
    let variables =
        written.into_iter().flat_map(|(language, all)| authoring::variables(language, all));
    let renamed = variables.filter(|(name, variable)| name != variable);
    let renamed: Map<_, _> =
        renamed.map(|(name, variable)| (name.into(), variable.into())).collect();
    let renamed = (!renamed.is_empty()).then(|| json!({ "argument_variables": renamed }));
    merged(json!({ "validation": { "syntax_ok": true } }), renamed.unwrap_or_default())
}

/// List the measures that create_measure has written for you.
///
/// Topics: my own scripts, we wrote, made earlier.
#[derive(Deserialize, JsonSchema)]
pub struct ListCustomMeasures {}

crate::register_tool!(ListCustomMeasures);

impl Tool for ListCustomMeasures {
    const NAME: &str = "list_custom_measures";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let listed = call.blocking(custom::list).await?;
        let described = listed.iter().map(|(name, language, folder)| {
            json!({ "name": name, "language": language.name(), "measure_dir": shown(folder) })
        });
        Ok(page("measures", described.collect(), listed.len()))
    }
}
