//! What a sizing run found.

use bem_building::site::{Control, set_control, site_place};
use bem_document::{Document, Object, Rejected, reject};
use foldhash::HashMap;

/// Each component's sized values, by its name.
#[derive(Debug, Default)]
pub struct Sizes(HashMap<String, Vec<(String, f64)>>);

impl Sizes {
    /// Makes a copy of a model fit for a sizing run.
    pub fn ask_for(copy: &mut Document) -> Result<(), Rejected> {
        if !copy.has_family("OS:SizingPeriod:") {
            reject!(
                "The model has no design days, so its equipment cannot be sized. Call \
                 change_building_location or add_design_day first."
            );
        }
        if site_place(copy).is_none() && copy.count("OS:WeatherFile") == 0 {
            reject!(
                "The model has no location and no weather, so its equipment cannot be sized. Call \
                 change_building_location first."
            );
        }
        let has = |type_name| Some(true).filter(|_| copy.count(type_name) > 0);
        let control = Control {
            do_zone_sizing: Some(true),
            do_system_sizing: has("OS:AirLoopHVAC"),
            do_plant_sizing: has("OS:PlantLoop"),
            ..Control::default()
        };
        set_control(copy, control)
    }

    /// A row of the engine's component sizes, such as `Design Size Nominal Capacity`, in SI.
    pub fn add(&mut self, name: &str, description: String, value: f64) {
        self.0.entry(name.to_ascii_uppercase()).or_default().push((description, value));
    }

    /// The number in an object's field, or else the size that the engine described with this ending.
    /// Equipment that was sized to nothing has none.
    pub fn of(&self, object: Object, field: &str, ending: &str) -> Option<f64> {
        let sized = || {
            let mut own = self.0.get(&object.name()?.to_ascii_uppercase())?.iter();
            let is_it = |it: &str| it.ends_with(ending) && !it.starts_with("Initial");
            own.rfind(|(description, _)| is_it(description)).map(|(_, value)| *value)
        };
        object.number(field).or_else(sized).filter(|size| *size > 0.0)
    }
}
