//! What the author of a measure looks up.

use bem_jobs::spec::SdkRequest;
use bem_measures::api::{Api, Class, Method, Pattern, Role};
use bem_measures::recipes::{self, Recipe};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::call::Call;
use crate::failure::Result;
use crate::short_jobs::ask_sdk;
use crate::tools::{Effect, Group, Tool, number, page, page_size};
use crate::words::{did_you_mean, fitting, merged};

/// Signatures are added to the names for as long as the reply stays under this.
const REPLY_BYTES: usize = 9000;
const USUAL_CLASSES: usize = 10;
/// What the names may take if more than the usual classes are asked for.
const MAX_NAMES_BYTES: usize = 60_000;

/// Look up classes and methods of the real OpenStudio SDK, before using them in a measure. Each
/// class comes with its Ruby and Python names, and its methods by name. The best matches also have
/// `signatures`: parameters, and the results of model objects' getters. A result of `Optional[X]`
/// needs `is_initialized` and `get`; `[X]` is a list. `new(...)` is `X.new(...)` in Ruby and
/// `X(...)` in Python. The classes `OpenStudio` and `OpenStudio::Model` hold the free functions.
///
/// In short: Look up classes and methods of the OpenStudio SDK, for a measure.
///
/// Topics: setter, getter, function signature, does it exist, Ruby, Python bindings, call.
#[derive(Deserialize, JsonSchema)]
pub struct SearchApi {
    /// Part of a class's name in any letter case, or a regular expression: `CoilCoolingDX`,
    /// `^Fan.*Volume$`.
    ///
    /// In short: Part of a name, or a regex.
    class_pattern: String,
    /// Only the methods that match this: `rated|cop`. Classes that have none are left out.
    ///
    /// In short: The same for methods.
    method_pattern: Option<String>,
    /// How many classes to give, within 10 kB. Over 10, or 0 for all, allows 60 kB.
    ///
    /// In short: 0 for all.
    #[serde(default = "number::<USUAL_CLASSES>")]
    max_classes: usize,
    /// Also list what every model object has, such as setName and remove.
    ///
    /// In short: Inherited methods too.
    #[serde(default)]
    include_base: bool,
}

crate::register_tool!(SearchApi);

impl Tool for SearchApi {
    const NAME: &str = "search_api";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, call: &Call) -> Result<Value> {
        let classes = Pattern::for_classes("class_pattern", &self.class_pattern)?;
        let methods = self.method_pattern.as_deref().filter(|given| !given.trim().is_empty());
        let methods = methods.map(|given| Pattern::new("method_pattern", given)).transpose()?;
        // Read from the cache at each call, so that an idle frontend does not hold it.
        let mut listed = ask_sdk(call, SdkRequest::ListApi, json!({}), Vec::new()).await?;
        listed.reply::<Value>()?;
        let listing = String::from_utf8(listed.take("api.txt")?)?;
        call.blocking(move |_| Ok(self.search(&Api::read(&listing), &classes, methods.as_ref())))
            .await
    }
}

impl SearchApi {
    fn search(&self, api: &Api, classes: &Pattern, methods: Option<&Pattern>) -> Value {
        let named = api.classes(classes);
        let is_wanted = |method: &Method| match methods {
            Some(pattern) => pattern.matches(method.name),
            None => !method.is_per_type(),
        };
        let most = page_size(self.max_classes);
        let room = if most > USUAL_CLASSES { MAX_NAMES_BYTES } else { REPLY_BYTES };
        let (mut found, mut shown, mut available, mut size) = (Vec::new(), Vec::new(), 0, 0);
        let mut lacks_signatures = false;
        for &class in &named {
            let mut wanted = api.methods(class, self.include_base);
            wanted.retain(is_wanted);
            if methods.is_some() && wanted.is_empty() {
                continue;
            }
            available += 1;
            if shown.len() == most || shown.len() + 1 < available {
                continue;
            }
            let mut names = names(api, class, &wanted);
            let signatures: Vec<_> = wanted.iter().map(|one| one.signature).collect();
            // The best match's signatures come before the others' names.
            if shown.is_empty() {
                let listed = fitting(&signatures, room.saturating_sub(names.to_string().len()));
                lacks_signatures = listed.len() < signatures.len();
                names["signatures"] = json!(listed);
            }
            let more = names.to_string().len();
            if shown.is_empty() || size + more <= room {
                size += more;
                shown.push(names);
                found.push(json!(signatures));
            }
        }
        for (class, signatures) in shown.iter_mut().zip(&found).skip(1) {
            size += signatures.to_string().len();
            if size > REPLY_BYTES {
                lacks_signatures = true;
                break;
            }
            class["signatures"] = signatures.clone();
        }
        let advice = "For more signatures, give a class's whole name and a method_pattern.";
        let mut notes = Vec::from_iter(lacks_signatures.then(|| advice.to_owned()));
        match (named.first(), methods) {
            (None, _) => notes.push(format!("No class matches.{}", api.nearest_classes(classes))),
            (Some(best), Some(pattern)) if found.is_empty() => {
                notes.push(api.why_no_method(best, pattern));
            }
            (Some(best), None) if best.name() == "Model" || self.include_base => notes.push(
                "Left out, for each class X: the cast to_X, and Model's getXs, getXByName and \
                 the like. A method_pattern finds them."
                    .into(),
            ),
            _ => {}
        }
        let note = (!notes.is_empty()).then(|| json!({ "note": notes.join(" ") }));
        let reply =
            merged(page("classes", shown, available), json!({ "query": self.class_pattern }));
        merged(reply, note.unwrap_or_default())
    }
}

fn names(api: &Api, class: &Class, methods: &[Method]) -> Value {
    let in_role = |role| {
        let methods = methods.iter().filter(|method| method.role() == role);
        let mut names: Vec<_> = methods.map(|method| method.name).collect();
        names.sort_unstable();
        names.dedup();
        names
    };
    let renamed = |method: &Method| Some((method.name.to_owned(), method.in_ruby()?.into()));
    let renamed: Map<_, _> = methods.iter().filter_map(renamed).collect();
    let described = json!({
        "class_name": class.name(),
        "ruby": class.in_ruby(),
        "python": class.in_python(),
        "parents": api.lineage(class).skip(1).map(Class::name).collect::<Vec<_>>(),
        "setters": in_role(Role::Setter),
        "getters": in_role(Role::Getter),
        "other": in_role(Role::Other),
    });
    let renamed = (!renamed.is_empty()).then(|| json!({ "ruby_names": renamed }));
    merged(described, renamed.unwrap_or_default())
}

/// Find working Ruby and Python that wires HVAC with the OpenStudio SDK: plant loops, air loops,
/// terminals, zone equipment, controls and service water. A recipe is a part of a model measure's
/// run_body. It uses `model` and the variables in `needs`. The recipes in its `system`, joined in
/// that order, make a whole system that simulates.
///
/// In short: Find working Ruby and Python that wires HVAC with the SDK.
///
/// Topics: example code, snippet, recipe, sample, how to connect in a measure.
#[derive(Deserialize, JsonSchema)]
pub struct SearchWiringPatterns {
    /// Words, an SDK class or a recipe's id: `chilled beam`, `BoilerHotWater`. Several ids with
    /// commas between them give all of those recipes, in that order.
    ///
    /// In short: Words, a class or recipes' ids.
    pattern: String,
    /// How many recipes to give for words; 0 for all that match.
    ///
    /// In short: 0 for all.
    #[serde(default = "number::<3>")]
    max_results: usize,
}

crate::register_tool!(SearchWiringPatterns);

impl Tool for SearchWiringPatterns {
    const NAME: &str = "search_wiring_patterns";
    const GROUP: Group = Group::Measures;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, _: &Call) -> Result<Value> {
        let all = recipes::all();
        let by_id = |id: &str| all.iter().find(|recipe| recipe.id == id.trim());
        let listed: Option<Vec<_>> = self.pattern.split(',').map(by_id).collect();
        let (found, limit) = match listed.filter(|listed| (2..=all.len()).contains(&listed.len())) {
            Some(listed) => (listed, usize::MAX),
            None => (recipes::search(&all, &self.pattern), page_size(self.max_results)),
        };
        let ids: Vec<_> = all.iter().map(|recipe| &recipe.id).collect();
        let note = found.is_empty().then(|| {
            let nearest = did_you_mean(&self.pattern, &ids);
            json!({ "note": format!("No recipe matches.{nearest} Try one of available_recipes.") })
        });
        let shown = found.iter().take(limit).map(|recipe| described(recipe)).collect();
        let reply =
            merged(page("recipes", shown, found.len()), json!({ "available_recipes": ids }));
        Ok(merged(reply, note.unwrap_or_default()))
    }
}

fn described(recipe: &Recipe) -> Value {
    json!({
        "recipe_id": recipe.id,
        "title": recipe.title,
        "component_type": recipe.component_type,
        "connections": recipe.connections,
        "needs": recipe.needs,
        "ruby": recipe.ruby(),
        "python": recipe.python,
        "notes": recipe.notes,
        "system": recipe.system,
        "output_variable": recipe.output_variable,
        "source": "bem-mcp",
    })
}
