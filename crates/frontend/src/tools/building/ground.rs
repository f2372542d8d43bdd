//! The ground's temperatures.

use bem_building::site::Ground;
use bem_document::{Document, number};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::staging::{models_weather, read_weather};
use crate::tools::model::replies::with;
use crate::tools::{Effect, Group, Tool, given};
use crate::words::shown;
use crate::workspace::Access;

/// Outside it the engine warns.
const USUAL_UNDER_A_BUILDING_C: std::ops::RangeInclusive<f64> = 15.0..=25.0;

/// Set monthly ground temperatures, in °C. Each argument is twelve values from January on, or one
/// for the whole year. With none, the three kinds of undisturbed ground are taken from the model's
/// weather file.
///
/// In short: Set the model's monthly ground temperatures, in C.
///
/// Topics: soil, earth, under the slab, basement.
#[derive(Deserialize, JsonSchema)]
pub struct SetGroundTemperatures {
    /// Under the surfaces whose boundary is Ground. It is about 2 K below the indoor mean, and
    /// never the weather's.
    ///
    /// In short: Under Ground surfaces.
    #[schemars(with = "Option<Vec<f64>>")]
    building_surface_c: Option<Vec<Value>>,
    /// For F-factor floors and C-factor walls.
    #[schemars(with = "Option<Vec<f64>>")]
    fc_factor_c: Option<Vec<Value>>,
    /// At 0.5 m, for ponds and buried pipes.
    #[schemars(with = "Option<Vec<f64>>")]
    shallow_c: Option<Vec<Value>>,
    /// At 4 m.
    #[schemars(with = "Option<Vec<f64>>")]
    deep_c: Option<Vec<Value>>,
    /// An EPW from which to take the kinds that are not given, other than building_surface_c.
    ///
    /// In short: Gives the others.
    weather_file: Option<String>,
}

fn months(ground: Ground, given: &[Value]) -> Result<[f64; 12]> {
    let degrees =
        given.iter().map(|value| value.as_f64().or_else(|| number(value.as_str()?.trim())));
    match degrees.collect::<Option<Vec<_>>>().as_deref() {
        Some(&[all_year]) => Ok([all_year; 12]),
        twelve => twelve.and_then(|twelve| twelve.try_into().ok()).ok_or_else(|| {
            Failure::new(format!(
                "{} must be a list of twelve numbers, from January on, or of one.",
                ground.key()
            ))
        }),
    }
}

pub(super) fn ground_temperatures(document: &Document) -> Map<String, Value> {
    let stated = |ground: Ground| Some((ground.key().into(), ground.in_model(document)?.into()));
    Ground::ALL.into_iter().filter_map(stated).collect()
}

crate::register_tool!(SetGroundTemperatures);

impl Tool for SetGroundTemperatures {
    const NAME: &str = "set_ground_temperatures";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Sets;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let lists = [self.building_surface_c, self.fc_factor_c, self.shallow_c, self.deep_c];
        let mut wanted = [None; 4];
        for ((ground, list), wanted) in Ground::ALL.into_iter().zip(lists).zip(&mut wanted) {
            *wanted = list
                .filter(|list| !list.is_empty())
                .map(|list| months(ground, &list))
                .transpose()?;
        }
        let named = given(self.weather_file);
        call.on_model(Access::Write, move |model, call| {
            let source = match named {
                Some(named) => Some(call.roots()?.find_weather(&named)?),
                None if wanted == [None; 4] => Some(models_weather(call, model)?.ok_or_else(|| {
                    Failure::new("No weather file: the model names none. Give weather_file, or the temperatures.")
                })?),
                None => None,
            };
            if let Some(source) = &source {
                let (_, weather) = read_weather(source)?;
                let found = Ground::ALL.map(|ground| ground.in_weather(&weather));
                if found == [None; 4] {
                    refuse!("{} has no ground temperatures at 0.5 or 4 m in its header. Give the temperatures.", source.path().display());
                }
                wanted = std::array::from_fn(|at| wanted[at].or(found[at]));
            }
            let is_unusual = wanted[0].iter().flatten().any(|it| !USUAL_UNDER_A_BUILDING_C.contains(it));
            let warnings = is_unusual.then(|| {
                "building_surface_c is outside 15 to 25 °C, which is unusual under a conditioned \
                 building. Undisturbed ground temperatures there overstate the floor's loss."
                    .to_owned()
            });
            model.edit(call, |document| {
                let mut set = Vec::new();
                for (ground, months) in Ground::ALL.into_iter().zip(wanted) {
                    let Some(months) = months else { continue };
                    ground.set(document, months)?;
                    set.push(ground.key());
                }
                let reply = json!({
                    "set": set,
                    "ground_temperatures": ground_temperatures(document),
                    "epw_path": source.map(|source| shown(source.path())),
                });
                Ok((format!("Set the ground's {}", set.join(", ")), with("warnings", Vec::from_iter(warnings), reply)))
            })
        })
        .await
    }
}
