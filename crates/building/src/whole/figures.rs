//! A building's areas and volume, with its zones' multipliers.

use bem_document::{Document, Object};
use foldhash::HashSet;

use crate::Space;
use crate::geometry::gross_area;
use crate::patterns::{Patterns, says};
use crate::surfaces::{Kind, boundary, kind, openings};
use crate::zones::{ZONES, equipment_of, floor_area};

/// Gross areas of what is outdoors, in m2.
#[derive(Default)]
pub struct Envelope {
    pub all: f64,
    pub walls: f64,
    pub roofs: f64,
    /// The windows and glass doors in those walls.
    pub windows: f64,
}

pub fn envelope(spaces: &[Space]) -> Envelope {
    let mut sum = Envelope::default();
    for space in spaces {
        let area = |surface: Object| gross_area(surface) * space.multiplier;
        for &surface in space.surfaces.iter().filter(|it| boundary(**it) == "Outdoors") {
            let gross = area(surface);
            sum.all += gross;
            match kind(surface) {
                Kind::Wall => {
                    let glazed = openings(surface).filter(|it| kind(*it) == Kind::Window);
                    sum.walls += gross;
                    sum.windows += glazed.map(area).sum::<f64>();
                }
                Kind::Roof | Kind::Ceiling => sum.roofs += gross,
                _ => {}
            }
        }
    }
    sum
}

#[derive(Default)]
pub struct Extent {
    pub floor_area_m2: f64,
    /// The part of it that the engine will report as conditioned.
    pub conditioned_m2: f64,
    /// With plenums and attics.
    pub volume_m3: f64,
}

pub fn extent(model: &Document, spaces: &[Space]) -> Extent {
    let plenums = Patterns("AirLoopHVAC:*Plenum").objects(model).flat_map(Object::targets);
    let served = ZONES.objects(model).filter(|zone| is_served(*zone));
    let served: HashSet<_> = served.chain(plenums.map(|(_, zone)| zone)).map(|it| it.id).collect();
    let mut sum = Extent::default();
    for space in spaces {
        let size = space.size();
        sum.volume_m3 += size.volume_m3.unwrap_or(0.0) * space.multiplier;
        if space.is_part_of_floor_area() {
            let area = size.floor_area_m2.unwrap_or(0.0) * space.multiplier;
            sum.floor_area_m2 += area;
            if space.zone.is_some_and(|zone| served.contains(&zone.id)) {
                sum.conditioned_m2 += area;
            }
        }
    }
    // An IDF's zone can state an area that overrules those of its spaces.
    if model.count("Space") > 0 {
        sum.floor_area_m2 = floor_area(model);
    }
    sum
}

/// A thermostat alone conditions nothing.
fn is_served(zone: Object) -> bool {
    says(zone, "use_ideal_air_loads", "Yes")
        || equipment_of(zone).into_iter().any(|unit| !Patterns("ZoneVentilation:*").has(unit))
}
