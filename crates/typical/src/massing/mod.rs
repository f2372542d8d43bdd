//! A bar: a rectangular building of zoned storeys, with windows.
//!
//! ```text
//! drawing            storeys, spaces, zones and surfaces in the model
//! glazing            windows, and the skylights that a code asks for
//! stacking, plan     which space types lie on which storey; where on it
//! figures            rectangles, and how nearly two plans align
//! shapes             each type's usual proportions
//! ```

mod drawing;
mod figures;
mod glazing;
mod plan;
mod shapes;
mod stacking;

use bem_building::set;
use bem_document::units::{FOOT, SQUARE_FOOT};
use bem_document::{Document, Rejected, reject};
use bem_hvac::equipment::marks;
use bem_hvac::topology::Builder;
use bem_standards::Template;
use serde_json::json;

pub use self::glazing::set_skylights;
use self::stacking::Stack;
use crate::{Assumptions, BuildingType, programme, settings, usage};

/// On a building that was drawn here, whose skylights may therefore follow the code.
const BAR: &str = "bar";
const FLOOR_AREAS_FT2: [f64; 2] = [500.0, 20_000_000.0];
const MAX_STOREYS: f64 = 200.0;
const MAX_BASEMENTS: usize = 10;
const HEIGHTS_FT: [f64; 2] = [7.0, 100.0];
const MAX_WINDOW_SHARE: f64 = 0.9;
/// Of the footprint, in m.
const SIDES: [f64; 2] = [4.0, 2000.0];

/// In SI. `None` is what is usual for the type.
#[derive(Clone, Debug)]
pub struct Bar {
    pub building_type: BuildingType,
    pub template: Template,
    /// With the basements.
    pub floor_area: f64,
    /// Above the ground. A fraction makes a smaller top storey, and 0 is what is usual.
    pub storeys: f64,
    pub basements: usize,
    pub storey_height: Option<f64>,
    pub window_share: Option<f64>,
    /// The length of the north facade over that of the east one.
    pub aspect: Option<f64>,
    /// It goes before the aspect.
    pub width: Option<f64>,
    /// Degrees clockwise.
    pub rotation: f64,
    /// Whether space types go to the storeys where they belong. Otherwise all have the same mix.
    pub is_sliced: bool,
    /// Whether like storeys are drawn once.
    pub multiplies: bool,
}

impl Bar {
    /// Of one storey, with the type's proportions.
    pub fn new(building_type: BuildingType, floor_area: f64) -> Self {
        Self {
            building_type,
            template: Template::CURRENT,
            floor_area,
            storeys: 1.0,
            basements: 0,
            storey_height: None,
            window_share: None,
            aspect: None,
            width: None,
            rotation: 0.0,
            is_sliced: true,
            multiplies: true,
        }
    }

    /// Fills an OSM that has no spaces.
    pub fn build(&self, model: &mut Document, assumed: &mut Assumptions) -> Result<(), Rejected> {
        if self.storeys == 0.0 {
            let storeys = shapes::storeys(self.building_type, self.floor_area);
            let source = format!("{} prototype, for this floor area", self.building_type);
            assumed.note("Storeys above the ground", storeys, source);
            return Self { storeys, ..*self }.build(model, assumed);
        }
        self.check()?;
        let shape = shapes::of(self.building_type);
        let footprint = self.floor_area / (self.storeys + self.basements as f64);
        let by_aspect = self.aspect.map(|ratio| (footprint / ratio).sqrt());
        let north_south = self.width.or(by_aspect).unwrap_or(shape.plan.width(footprint));
        let sides = [footprint / north_south, north_south];
        let floors = self.floors(sides)?;
        let height = self.storey_height.unwrap_or(shape.storey_height);

        let mix: Vec<_> =
            programme::mix(self.building_type).iter().filter(|it| it.share > 0.0).collect();
        let Self { basements, is_sliced, multiplies, .. } = *self;
        let (storeys, dropped) =
            Stack { mix: &mix, floors: &floors, basements, is_sliced, multiplies }.storeys();
        let building = usage::building(model)?;
        let fields = json!({
            "name": format!("{} {}", self.building_type, self.template),
            "north_axis": self.rotation.rem_euclid(360.0),
            "nominal_floor_to_floor_height": height,
            "standards_number_of_stories": floors.len(),
            "standards_number_of_above_ground_stories": floors.len() - basements,
            "standards_template": self.template.to_string(),
            "standards_building_type": self.building_type.name(),
        });
        set(model, building, fields)?;
        marks::put(&mut Builder::new(model)?, building, BAR, 1)?;
        settings::for_a_new_building(model, shape.is_urban)?;

        let prototype = format!("{} prototype", self.building_type);
        let source = |is_given: bool| if is_given { "given" } else { &prototype };
        let [east_west, _] = sides;
        assumed.note(
            "Footprint",
            format!("{east_west:.1} m along the north facade by {north_south:.1} m"),
            source(self.width.or(self.aspect).is_some()),
        );
        let is_given = self.storey_height.is_some();
        assumed.note("Floor-to-floor height", format!("{height:.2} m"), source(is_given));
        let shares = mix.iter().map(|it| format!("{} {:.0} %", it.space_type, 100.0 * it.share));
        assumed.note("Space mix", shares.collect::<Vec<_>>().join(", "), &prototype);
        if !dropped.is_empty() {
            assumed.note("Left out where under 4 m2", dropped.join(", "), "this building's size");
        }
        let walls = drawing::draw(model, self, &mix, &storeys, (sides, height), assumed)?;
        let share = self.window_share.unwrap_or(shape.window_share);
        let is_given = self.window_share.is_some();
        let how = glazing::add_windows(model, &walls, share, is_given)?;
        let value = format!("{:.1} %, {how}", 100.0 * share);
        assumed.note("Window-to-wall ratio", value, source(is_given));
        Ok(())
    }

    fn check(&self) -> Result<(), Rejected> {
        // The conversion from feet must not put a limit itself out of range.
        let within =
            |value: f64, [least, most]: [f64; 2]| value > least - 1e-6 && value < most + 1e-6;
        let ([least, most], area) = (FLOOR_AREAS_FT2, self.floor_area / SQUARE_FOOT);
        if !within(area, FLOOR_AREAS_FT2) {
            reject!("total_bldg_floor_area must be from {least} to {most} ft2, not {area:.0}.");
        }
        if !(1.0..=MAX_STOREYS).contains(&self.storeys) {
            let given = self.storeys;
            reject!(
                "num_stories_above_grade must be from 1 to {MAX_STOREYS}, or 0 for the type's own, not {given}."
            );
        }
        if self.basements > MAX_BASEMENTS {
            let given = self.basements;
            reject!("num_stories_below_grade must be from 0 to {MAX_BASEMENTS}, not {given}.");
        }
        if let Some(feet) =
            self.storey_height.map(|it| it / FOOT).filter(|it| !within(*it, HEIGHTS_FT))
        {
            let [least, most] = HEIGHTS_FT;
            reject!(
                "floor_height is in feet, and must be from {least} to {most}, or 0 for the type's own, not {feet:.1}."
            );
        }
        if let Some(share) = self.window_share.filter(|it| !(0.01..=MAX_WINDOW_SHARE).contains(it))
        {
            reject!(
                "wwr must be from 0.01 to {MAX_WINDOW_SHARE}, such as 0.4 for 40 %, or 0 for the type's own, not {share}."
            );
        }
        for (argument, value) in [("ns_to_ew_ratio", self.aspect), ("bar_width", self.width)] {
            if value.is_some_and(|it| it <= 0.0) {
                reject!("{argument} must be positive, or 0 for the type's own.");
            }
        }
        Ok(())
    }

    /// The area of each storey, from the lowest.
    fn floors(&self, [length, width]: [f64; 2]) -> Result<Vec<f64>, Rejected> {
        let [least, most] = SIDES;
        if length.min(width) < least || length.max(width) > most {
            reject!(
                "The footprint would be {length:.1} by {width:.1} m, and its sides must be from {least} to {most} m. \
                 Change total_bldg_floor_area (ft2), the number of storeys, bar_width (ft) or ns_to_ew_ratio."
            );
        }
        let top = self.storeys.fract() * length * width;
        if top > 0.0 && top < least * least {
            reject!(
                "With num_stories_above_grade {} the top storey would have only {top:.1} m2. Give a whole number, or a larger fraction.",
                self.storeys
            );
        }
        let mut floors = vec![length * width; self.basements + self.storeys as usize];
        floors.extend((top > 0.0).then_some(top));
        Ok(floors)
    }
}
