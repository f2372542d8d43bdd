//! Whole models to start from.

use std::path::PathBuf;

use bem_building::whole::Baseline;
use bem_document::{Document, Format};
use bem_engines::{SDK, SDK_VERSION};
use bem_hvac::baseline::{self, Naming, Request, System};
use bem_hvac::equipment::Cooling;
use bem_hvac::topology::Builder;
use bem_jobs::spec::SdkRequest;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::{Result, refuse};
use crate::roots::Confined;
use crate::short_jobs::ask_sdk;
use crate::tools::model::open::make_current;
use crate::tools::{Effect, Group, Tool, given, merged, number};
use crate::words::shown;
use crate::workspace::{Loaded, made, schema, unreadable};

const MAX_NAME_BYTES: usize = 200;

/// A new model's name, and the file that it gets.
struct Place {
    name: String,
    file: Confined,
}

impl Place {
    /// `stem` names the file, and the model too if the caller does not.
    fn new(call: &Call, stem: &str, name: Option<String>, out_dir: Option<String>) -> Result<Self> {
        let name = given(name).map_or(stem.into(), |name| name.trim().to_owned());
        if name.len() > MAX_NAME_BYTES {
            refuse!("name is longer than {MAX_NAME_BYTES} bytes. Give a shorter one.");
        }
        // The name is one visible folder, whatever it holds.
        let is_plain =
            |at, it: char| it.is_alphanumeric() || " -_".contains(it) || it == '.' && at > 0;
        let folder: String =
            name.char_indices().map(|(at, it)| if is_plain(at, it) { it } else { '_' }).collect();
        let file = format!("{stem}.{}", Format::Osm.extension());
        let chosen = given(out_dir).map(|folder| PathBuf::from(folder).join(&file));
        Ok(Self { name, file: made::target(call, chosen.as_deref(), &folder, &file)? })
    }

    fn reply(&self) -> Value {
        json!({
            "osm_path": shown(self.file.path()),
            "out_dir": self.file.path().parent().map(shown),
            "name": self.name,
            "model_loaded": true,
            "openstudio_version": SDK.version,
        })
    }
}

/// Save the OpenStudio SDK's example model and make it the current one: four rooms of 100 m2 in one
/// zone, with loads, an air loop and design days, but no weather file.
///
/// In short: Make the SDK's four-room example the current model.
///
/// Topics: sample, toy, demo, test model to play with, try things out.
#[derive(Deserialize, JsonSchema)]
pub struct CreateExampleOsm {
    /// Names its folder, under examples in the run root. Without it, example_model.
    ///
    /// In short: Of its folder.
    name: Option<String>,
    /// Another folder for example_model.osm. An edited file there is kept, with ~ after its name.
    ///
    /// In short: Another folder.
    out_dir: Option<String>,
}

crate::register_tool!(CreateExampleOsm);

impl Tool for CreateExampleOsm {
    const NAME: &str = "create_example_osm";
    const GROUP: Group = Group::Building;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        let place = Place::new(call, "example_model", self.name, self.out_dir)?;
        let mut made = ask_sdk(call, SdkRequest::ExampleModel, json!({}), Vec::new()).await?;
        made.reply::<Value>()?;
        let (osm, reply) = (made.take("in.osm")?, place.reply());
        let loaded = call.blocking(move |call| Loaded::save_new(call, &osm, &place.file)).await?;
        make_current(call, loaded, "Made the example model".into(), |_| reply).await
    }
}

/// Make a 100 by 50 m office, save it and make it the current model. Each storey has a core and
/// four perimeter zones, with constructions, loads, schedules and thermostats. It has no weather or
/// design days: change_building_location comes next, and add_baseline_system or
/// set_ideal_air_loads.
///
/// In short: Make a simple office with five zones on each storey, and no weather, the current
/// model.
///
/// Topics: ten zone test building, shoebox, starter.
#[derive(Deserialize, JsonSchema)]
pub struct CreateBaselineOsm {
    /// Names the building, and its folder under examples in the run root. Without it,
    /// baseline_model.
    ///
    /// In short: Of it and its folder.
    name: Option<String>,
    /// From 1 to 200.
    #[serde(default = "number::<2>")]
    num_floors: usize,
    /// In m.
    #[serde(default = "metres::<4>")]
    floor_to_floor_height: f64,
    /// In m.
    ///
    /// 0 leaves one zone on each storey.
    #[serde(default = "metres::<3>")]
    perimeter_zone_depth: f64,
    /// An Appendix G system for all zones, from 01 to 10. See add_baseline_system.
    ///
    /// In short: Appendix G system, 01 to 10.
    ashrae_sys_num: Option<String>,
    /// The share of each outer wall that is window, such as 0.4. Without it, no windows.
    ///
    /// In short: 0 to 1. Else no windows.
    wwr: Option<f64>,
    /// Another folder for baseline_model.osm. An edited file there is kept, with ~ after its name.
    ///
    /// In short: Another folder.
    out_dir: Option<String>,
}

const fn metres<const N: u8>() -> f64 {
    N as f64
}

/// Returns its assumptions.
fn add_system(call: &Call, model: &mut Document, system: &'static System) -> Result<Vec<String>> {
    let request = Request {
        system,
        zones: model.of_type("OS:ThermalZone").map(|zone| zone.id).collect(),
        heating: None,
        cooling: Cooling::Electricity,
        economizer: None,
        naming: Naming::AsTheSdk,
    };
    Ok(baseline::add(&mut Builder::new(model)?, &*call.standards()?, request)?.assumptions)
}

crate::register_tool!(CreateBaselineOsm);

impl Tool for CreateBaselineOsm {
    const NAME: &str = "create_baseline_osm";
    const GROUP: Group = Group::Building;
    const EFFECT: Effect = Effect::Adds;

    async fn run(self, call: &Call) -> Result<Value> {
        let system = given(self.ashrae_sys_num).map(|it| System::parse("ashrae_sys_num", &it));
        let system = system.transpose()?;
        let place = Place::new(call, "baseline_model", self.name, self.out_dir)?;
        let baseline = Baseline {
            name: place.name.clone(),
            storeys: self.num_floors,
            storey_height: self.floor_to_floor_height,
            perimeter_depth: self.perimeter_zone_depth,
            window_to_wall_ratio: self.wwr.unwrap_or(0.0),
        };
        let make = move |call: &Call| {
            let schema = schema(call, Format::Osm, SDK_VERSION)?;
            let mut document = bem_building::new_model(Format::Osm, schema, SDK.version)?;
            baseline.build(&mut document)?;
            let assumptions = system.map(|it| add_system(call, &mut document, it)).transpose()?;
            let mut counts = json!({
                "building_name": baseline.name,
                "num_floors": baseline.storeys,
                "num_spaces": document.count("OS:Space"),
                "num_zones": document.count("OS:ThermalZone"),
                "num_surfaces": document.count("OS:Surface"),
                "has_hvac": system.is_some(),
                "has_windows": document.count("OS:SubSurface") > 0,
            });
            if let Some(assumptions) = assumptions {
                counts["assumptions"] = assumptions.into();
            }
            let osm = document.to_bytes().map_err(unreadable("The model"))?;
            Ok((Loaded::save_new(call, &osm, &place.file)?, merged(place.reply(), counts)))
        };
        let (loaded, reply) = call.blocking(make).await?;
        make_current(call, loaded, "Made a baseline model".into(), |_| reply).await
    }
}
