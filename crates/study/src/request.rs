//! From a caller's arguments to a plan and its variants.

use std::collections::HashSet;

use bem_document::{Rejected, clipped, did_you_mean, number, reject};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::design::{self, Design};
use crate::step::is_a_name;
use crate::{Domain, Metric, Parameter, Plan, Result, Step, Variant, WEATHER, export};

const MAX_PARAMETERS: usize = 100;
const MAX_STEPS: usize = 100;
const MAX_NAME_CHARS: usize = 60;
/// Of the shared steps and of each variant, which travel with every run.
const MAX_JSON_BYTES: usize = 200_000;
/// Of all variants' values together.
const MAX_TABLE_BYTES: usize = 50_000_000;

#[derive(Default)]
pub struct Request {
    pub steps: Vec<Value>,
    pub parameters: Map<String, Value>,
    pub variants: Vec<Value>,
    /// Of a Latin hypercube. Without it, a full factorial.
    pub samples: Option<usize>,
    pub seed: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a list of values, or an object with min and max")]
struct Range {
    min: Value,
    max: Value,
    levels: Option<Value>,
    #[serde(default)]
    integer: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with name, and values, steps or weather")]
struct Listed {
    name: Option<Value>,
    values: Option<Map<String, Value>>,
    steps: Option<Vec<Value>>,
    #[serde(alias = "epw_path")]
    weather: Option<String>,
}

impl Request {
    /// The variants begin with the baselines. `most` is the limit on the others.
    pub fn lay_out(self, most: usize) -> Result<(Plan, Design, Vec<Variant>)> {
        let mut plan = Plan::with(self.steps, self.parameters, most)?;
        let design = match (self.variants.is_empty(), plan.parameters.is_empty(), self.samples) {
            (true, true, _) => reject!(
                "Nothing varies. Give parameters, as {{\"r\": [20, 30]}} with \"$r\" in a step's arguments, or a list of variants."
            ),
            (false, false, _) | (false, _, Some(_)) => reject!(
                "variants is a list of its own, and excludes parameters and samples. Give each variant its values."
            ),
            (false, true, None) => Design::List,
            (true, false, None) => Design::Factorial,
            (true, false, Some(samples)) => Design::LatinHypercube { samples, seed: self.seed },
        };
        let count = design.count(&plan.parameters)?.unwrap_or(self.variants.len() as f64);
        if count > most as f64 {
            reject!(
                "The study has {count} variants, and the limit is {most}. Use fewer values, or draw a Latin hypercube with samples."
            );
        }
        if count as usize * plan.parameters.iter().map(width).sum::<usize>() > MAX_TABLE_BYTES {
            reject!(
                "The variants' values would take over {} MB, which is the limit. Use fewer variants or shorter values.",
                MAX_TABLE_BYTES / 1_000_000
            );
        }
        let variants = match design {
            Design::List => listed(&mut plan, self.variants)?,
            _ => design::points(design, &plan.parameters)
                .into_iter()
                .map(|values| Variant { values, ..Variant::default() })
                .collect(),
        };
        plan.check_uses(&variants)?;
        let variants = plan.with_baselines(variants);
        Ok((plan, design, variants))
    }
}

impl Plan {
    /// With no files and no settings yet. A range has `most` levels at most.
    pub fn with(steps: Vec<Value>, parameters: Map<String, Value>, most: usize) -> Result<Self> {
        let mut plan = Self { steps: parse_steps(steps, "Step")?, ..Self::default() };
        for (name, given) in parameters {
            let about_it = |Rejected(why)| {
                Rejected(format!("The parameter {:?} {why}", clipped(&name, MAX_NAME_CHARS)))
            };
            let domain = domain(given, most).map_err(about_it)?;
            plan.add(name, domain)?;
        }
        Ok(plan)
    }

    fn add(&mut self, name: String, domain: Domain) -> Result<()> {
        let name = name.trim().trim_start_matches('$').to_owned();
        let shown = clipped(&name, MAX_NAME_CHARS);
        if !is_a_name(&name) || shown != name {
            reject!(
                "{shown:?} cannot name a parameter. Begin with a letter, and use at most {MAX_NAME_CHARS} letters, digits and underscores."
            );
        }
        let is_a_column = Metric::named(&name).is_ok() || export::is_own_column(&name);
        if is_a_column || self.place_of(&name).is_some() {
            reject!("The parameter {name} has the name of another column of the table. Rename it.");
        }
        if self.parameters.len() == MAX_PARAMETERS {
            reject!("A study has {MAX_PARAMETERS} parameters at most. Leave some out.");
        }
        self.parameters.push(Parameter { name, domain });
        Ok(())
    }

    /// Each parameter must be used and each that is used must exist, or variants would silently
    /// equal one another.
    pub fn check_uses(&self, variants: &[Variant]) -> Result<()> {
        let steps = || self.steps.iter().chain(variants.iter().flat_map(|it| &it.steps));
        let names = || self.parameters.iter().map(|it| it.name.as_str());
        let mut used = HashSet::from([WEATHER]);
        for (step, name) in steps().flat_map(|it| it.parameters().into_iter().map(move |n| (it, n)))
        {
            used.insert(name);
            if self.place_of(name).is_none() {
                reject!(
                    "The step {} uses the unknown parameter {:?}.{} The parameters are [{}]. For text that begins with $, write $$.",
                    clipped(&step.name, 100),
                    clipped(name, MAX_NAME_CHARS),
                    did_you_mean(name, names()),
                    names().collect::<Vec<_>>().join(", ")
                );
            }
        }
        if let Some(name) = names().find(|name| !used.contains(name)) {
            reject!(
                "No step uses the parameter {name}. Put \"${name}\" among a step's arguments, or give it \"when\": \"${name}\"."
            );
        }
        let switches: HashSet<_> = steps().filter_map(|step| step.when.as_deref()).collect();
        for Parameter { name, domain } in &self.parameters {
            let all = |fits: fn(&Value) -> bool| matches!(domain, Domain::Values(values) if values.iter().all(|it| it.is_null() || fits(it)));
            if switches.contains(name.as_str()) && !all(Value::is_boolean) {
                reject!("The parameter {name} turns a step on, so give it [false, true].");
            }
            if name == WEATHER && !all(|it| it.as_str().is_some_and(|it| !it.trim().is_empty())) {
                reject!("The values of the parameter weather must be the paths of EPW files.");
            }
        }
        Ok(())
    }

    /// Numbers the variants, after a baseline for each weather that they run on. If only the
    /// weather varies, the one baseline has the model's own.
    pub fn with_baselines(&mut self, variants: Vec<Variant>) -> Vec<Variant> {
        self.has_own_steps = variants.iter().any(|it| !it.steps.is_empty());
        self.varies_only_weather =
            !self.has_own_steps && self.parameters.iter().all(|it| it.name == WEATHER);
        let mut seen = HashSet::new();
        let each = variants.iter().map(|it| self.weather_key(it)).filter(|key| seen.insert(*key));
        let mut keys: Vec<_> = each.filter(|_| !self.varies_only_weather).collect();
        keys.extend(keys.is_empty().then_some(""));
        let baseline = |key: &str| {
            let value =
                |it: &Parameter| Some(key).filter(|_| it.name == WEATHER && !key.is_empty());
            let values = self.parameters.iter().map(|it| value(it).into()).collect();
            let name = Some("baseline".into());
            Variant { values, name, is_baseline: true, ..Variant::default() }
        };
        let mut all: Vec<_> = keys.into_iter().map(baseline).collect();
        all.extend(variants);
        all.iter_mut().zip(0..).for_each(|(variant, number)| variant.number = number);
        all
    }
}

/// About what one of its values takes in memory.
fn width(parameter: &Parameter) -> usize {
    let longest = match &parameter.domain {
        Domain::Values(values) => values.iter().map(|it| it.to_string().len()).max(),
        Domain::Range { .. } => None,
    };
    longest.unwrap_or(0) + size_of::<Value>()
}

fn check_size(value: &Value) -> Result<()> {
    if value.to_string().len() > MAX_JSON_BYTES {
        reject!("takes over {} kB, which is the limit. Shorten it.", MAX_JSON_BYTES / 1000);
    }
    Ok(())
}

fn read<T: for<'a> Deserialize<'a>>(given: Value) -> Result<T> {
    bem_arguments::read(given).map_err(|Rejected(why)| Rejected(format!("cannot be read: {why}")))
}

fn parse_steps(given: Vec<Value>, title: &str) -> Result<Vec<Step>> {
    if given.len() > MAX_STEPS {
        reject!("A list of steps has {MAX_STEPS} at most. Make the others in the base model.");
    }
    let given = Value::from(given);
    check_size(&given).map_err(|Rejected(why)| Rejected(format!("The list of steps {why}")))?;
    let parse = |(step, number)| {
        Step::parse(step).map_err(|Rejected(why)| Rejected(format!("{title} {number}: {why}")))
    };
    read::<Vec<Value>>(given)?.into_iter().zip(1..).map(parse).collect()
}

/// An error reads on from the parameter's name.
fn domain(given: Value, most: usize) -> Result<Domain> {
    let given = match given {
        Value::Object(mut only) if only.len() == 1 && only.contains_key("values") => {
            only["values"].take()
        }
        given => given,
    };
    if let Value::Array(values) = given {
        let mut seen = HashSet::new();
        if let Some(twice) = values.iter().find(|value| !seen.insert(value.to_string())) {
            reject!("has the value {} twice. Give each once.", clipped(&twice.to_string(), 80));
        }
        if values.iter().all(Value::is_null) {
            reject!("has no values. Give some, or leave it out.");
        }
        values.iter().try_for_each(check_size)?;
        return Ok(Domain::Values(values));
    }
    let Range { min, max, levels, integer } = read(given)?;
    // Hosts send numbers as text too.
    let figure = |it: Value| it.as_f64().or_else(|| number(it.as_str()?));
    let [Some(min), Some(max)] = [min, max].map(|end| figure(end).filter(|it| it.abs() < 1e15))
    else {
        reject!("needs numbers for min and max, with a point for decimals.");
    };
    let (low, high) = if integer { (min.ceil(), max.floor()) } else { (min, max) };
    if low >= high {
        reject!("has an empty range, from {min} to {max}. Give a min below its max.");
    }
    let range = Domain::Range { min: low, max: high, is_whole: integer };
    let Some(levels) = levels else { return Ok(range) };
    match figure(levels).filter(|it| it.fract() == 0.0 && (2.0..=most as f64).contains(it)) {
        Some(levels) => Ok(Domain::Values(range.levels(levels as usize))),
        None => reject!("needs a whole number of levels, from 2 to {most}."),
    }
}

/// Their values make the plan's parameters.
fn listed(plan: &mut Plan, given: Vec<Value>) -> Result<Vec<Variant>> {
    let (mut variants, mut seen) = (Vec::new(), HashSet::new());
    for (given, place) in given.into_iter().zip(1..) {
        let about_it = |Rejected(why)| Rejected(format!("Variant {place} {why}"));
        let Listed { name, values, steps, weather } =
            check_size(&given).and_then(|()| read(given)).map_err(about_it)?;
        let mut variant = Variant {
            name: name.map(|name| clipped(&crate::spelt(&name), 100)),
            steps: parse_steps(steps.unwrap_or_default(), &format!("Variant {place}, step"))?,
            ..Variant::default()
        };
        let weather = weather.filter(|it| !it.trim().is_empty());
        let weather = weather.map(|path| (WEATHER.into(), path.into()));
        for (name, value) in values.unwrap_or_default().into_iter().chain(weather) {
            let known = plan.place_of(name.trim().trim_start_matches('$'));
            let at = known.unwrap_or(plan.parameters.len());
            if known.is_none() {
                plan.add(name, Domain::Values(Vec::new()))?;
            }
            if let Domain::Values(values) = &mut plan.parameters[at].domain
                && seen.insert((at, value.to_string()))
            {
                values.push(value.clone());
            }
            variant.values.resize(variant.values.len().max(at + 1), Value::Null);
            variant.values[at] = value;
        }
        variants.push(variant);
    }
    variants.iter_mut().for_each(|it| it.values.resize(plan.parameters.len(), Value::Null));
    if plan.parameters.is_empty() && variants.iter().all(|it| it.steps.is_empty()) {
        reject!("No variant changes anything. Give each its values, steps or weather.");
    }
    Ok(variants)
}
