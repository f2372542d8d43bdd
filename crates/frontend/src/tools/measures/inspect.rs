//! Tools that load a measure and change nothing.

use bem_jobs::spec::SdkRequest;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{sdk_reads, suitable_model, with_inputs};
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::measures::{Bundle, Described, Measure, Parts, built_in, reply};
use crate::tools::{Effect, Group, Tool, given, retrofits};
use crate::words::{clipped, fitting, merged};
use crate::workspace::{Loaded, ModelFile, Reading, unreadable};

const CHOICES_SHOWN: usize = 100;
const LISTING_BYTES: usize = 9500;
const FAULTS_BYTES: usize = 5000;

/// List a measure's arguments, with their types, defaults and choices. The measure is loaded in the
/// sandbox, and choices such as space types come from the current model, if there is one.
///
/// In short: List a measure's arguments.
///
/// Topics: what inputs, parameters, options it takes, needs.
#[derive(Deserialize, JsonSchema)]
pub struct ListMeasureArguments {
    /// The measure's folder, or its name: your own, or from list_common_measures.
    ///
    /// In short: A folder or a name.
    measure_dir: String,
    #[serde(default)]
    offset: usize,
}

crate::register_tool!(ListMeasureArguments);

impl Tool for ListMeasureArguments {
    const NAME: &str = "list_measure_arguments";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        if let Some(entry) = built_in(call, &self.measure_dir).await? {
            return Ok(retrofits::describe(entry));
        }
        let measure = Measure::open(call, &self.measure_dir, Parts::ToRun).await?;
        let (folder, model) =
            (measure.folder.clone(), suitable_model(call, measure.stated_type()).await?);
        let bundle =
            with_inputs(call, |call| Bundle::of(call, measure, Map::new()), model, None).await?;
        let mut ended =
            bundle.send(call, SdkRequest::DescribeMeasure, json!({ "refresh": false })).await?;
        let mut described: Described = reply(&mut ended)?;
        for argument in described.arguments.iter_mut().filter_map(Value::as_object_mut) {
            let choices = argument.get_mut("choices").and_then(Value::as_array_mut);
            if let Some(choices) = choices.filter(|choices| choices.len() > CHOICES_SHOWN) {
                let total = choices.len();
                choices.truncate(CHOICES_SHOWN);
                argument.insert("total_choices".into(), total.into());
            }
        }
        let about = json!({
            "measure_name": described.name,
            "measure_type": described.measure_type,
            "language": described.language,
            "class_name": described.class_name,
            "measure_dir": folder,
            "description": clipped(&described.description, 2000),
            "modeler_description": clipped(&described.modeler_description, 2000),
        });
        let (total, rest) =
            (described.arguments.len(), described.arguments.get(self.offset..).unwrap_or_default());
        let listed = fitting(rest, LISTING_BYTES.saturating_sub(about.to_string().len()));
        let more = (listed.len() < rest.len()).then(|| {
            json!({ "truncated": true, "total_arguments": total, "next_offset": self.offset + listed.len() })
        });
        Ok(merged(merged(about, json!({ "arguments": listed })), more.unwrap_or_default()))
    }
}

/// Run a measure's tests in the sandbox: minitest for Ruby, unittest or pytest style for Python. A
/// measure with no tests is run once instead. No model or file changes.
///
/// In short: Run a measure's tests, changing nothing.
///
/// Topics: unit tests, does my script work, verify, try, pass.
#[derive(Deserialize, JsonSchema)]
pub struct TestMeasure {
    /// The measure's folder, or the name of one of your own.
    ///
    /// In short: A folder or a name.
    measure_dir: String,
    /// Values to run it with, by name. Without them, its defaults.
    ///
    /// In short: Values by name.
    arguments: Option<Map<String, Value>>,
    /// A model to run it on. Without it, the current model, or else the SDK's example.
    ///
    /// In short: Else the current model.
    model_path: Option<String>,
    /// For a reporting measure.
    run_id: Option<String>,
}

#[derive(Deserialize)]
struct Tested {
    /// The outcome, the name and the message of each.
    tests: Vec<(String, String, String)>,
}

crate::register_tool!(TestMeasure);

impl Tool for TestMeasure {
    const NAME: &str = "test_measure";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let measure = Measure::open(call, &self.measure_dir, Parts::All).await?;
        let (path, run_id) = (given(self.model_path), given(self.run_id));
        let arguments = self.arguments.unwrap_or_default();
        let is_directed =
            path.is_some() || run_id.is_some() || call.model.is_some() || !arguments.is_empty();
        let model = match path {
            Some(path) => Some(model_file(call, path).await?),
            None => suitable_model(call, measure.stated_type()).await?,
        };
        let bundle =
            with_inputs(call, |call| Bundle::of(call, measure, arguments), model, run_id).await?;
        let mut ended = bundle
            .send(call, SdkRequest::TestMeasure, json!({ "is_directed": is_directed }))
            .await?;
        let Tested { tests } = reply(&mut ended)?;

        let count = |wanted: &str| tests.iter().filter(|(outcome, ..)| outcome == wanted).count();
        let [passed, failed, errors, skipped] = ["passed", "failed", "error", "skipped"].map(count);
        let others = tests.iter().filter(|(outcome, ..)| outcome != "passed");
        let mut others: Vec<_> = others
            .map(|(outcome, name, message)| format!("{outcome}: {name}: {message}"))
            .collect();
        others.sort();
        let totals =
            format!("{passed} passed, {failed} failed, {errors} errors, {skipped} skipped");
        let output =
            [&[ended.log_tail][..], fitting(&others, FAULTS_BYTES), std::slice::from_ref(&totals)]
                .concat();
        let counts = json!({ "passed": passed, "failed": failed, "errors": errors, "skipped": skipped, "test_output": output.join("\n").trim() });
        match others.first() {
            Some(first) if failed + errors > 0 => {
                Err(Failure::new(format!("{totals}. The first is {}", clipped(first, 1000)))
                    .with(counts))
            }
            _ if tests.is_empty() => Err(Failure::new(
                "The measure's test files hold no tests. Name each test_something.",
            )
            .with(counts)),
            _ => Ok(counts),
        }
    }
}

/// In the version that the SDK reads, since a test may load it with no upgrade.
async fn model_file(call: &Call, path: String) -> Result<ModelFile> {
    let loaded = Loaded::read(call, &path, Reading::default()).await?;
    let format = loaded.document.format();
    if !sdk_reads(format, loaded.version) {
        refuse!(
            "The model {path} is of EnergyPlus {}, which the SDK does not read. Load it, call migrate_model, and leave model_path out.",
            loaded.version
        );
    }
    call.blocking(move |call| {
        let bytes = loaded.document.to_bytes().map_err(unreadable("The model"))?;
        Ok(ModelFile { source: call.roots()?.find(&path)?, format, bytes })
    })
    .await
}
