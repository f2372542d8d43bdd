//! The standards space type that a model's space carries, whoever drew it.

use bem_building::contents::space_type;
use bem_building::{Space, add, handle, set, spaces};
use bem_document::units::SQUARE_FOOT;
use bem_document::{Document, Object, ObjectId, Rejected, clipped, reject, same_letters};
use bem_standards::Template;
use serde_json::{Value as Json, json};

pub use crate::listed::is_void;
use crate::programme::{self, Share};
use crate::{BuildingType, listed};

/// Where Table G3.1.1-3 changes an office's system.
const LARGEST_OFFICES_FT2: [(f64, BuildingType); 2] =
    [(25_000.0, BuildingType::SmallOffice), (150_000.0, BuildingType::MediumOffice)];

#[derive(Clone, Copy)]
pub struct Usage {
    pub building_type: BuildingType,
    pub share: &'static Share,
}

impl Usage {
    /// Of an `OS:SpaceType`, by its two standards fields.
    pub fn of_type(space_type: Object) -> Option<Self> {
        let building_type = match is_any_office(space_type) {
            true => stated_building_type(space_type.document)
                .filter(|it| it.is_office())
                .unwrap_or(BuildingType::MediumOffice),
            false => BuildingType::find(&space_type.get("standards_building_type")?)?,
        };
        let share = listed::find(building_type, &space_type.get("standards_space_type")?)?;
        Some(Self { building_type, share })
    }

    /// Of an `OS:Space`. A plenum or an attic has none.
    pub fn of_space(space: Object) -> Option<Self> {
        Self::of_type(space_type(space)?)
    }

    pub fn parse(building_type: BuildingType, space_type: &str) -> Result<Self, Rejected> {
        let Some(share) = listed::find(building_type, space_type) else {
            let names: Vec<_> =
                programme::mix(building_type).iter().map(|it| it.space_type).collect();
            reject!(
                "Unknown space_type {:?}. Valid for {building_type}: {}, and Plenum.",
                clipped(space_type, 60),
                names.join(", ")
            );
        };
        Ok(Self { building_type, share })
    }

    /// What most of such a building's floor is used for.
    pub fn main(building_type: BuildingType) -> Self {
        let shares = programme::mix(building_type).iter();
        let share =
            shares.max_by(|a, b| a.share.total_cmp(&b.share)).expect("every type has spaces");
        Self { building_type, share }
    }

    /// The model's `OS:SpaceType` for it, which is added if need be.
    pub fn space_type(self, model: &mut Document) -> Result<ObjectId, Rejected> {
        let is_it = |it: &Object| {
            let label = it.get("standards_space_type").unwrap_or_default();
            same_letters(&label, self.share.space_type)
                && !is_any_office(*it)
                && Self::of_type(*it).is_some_and(|it| it.building_type == self.building_type)
        };
        let found = model.of_type("OS:SpaceType").find(is_it).map(|it| it.id);
        match found {
            Some(id) => Ok(id),
            None => {
                let name = format!("{} {}", self.building_type, self.share.space_type);
                add(model, "OS:SpaceType", &name, self.fields())
            }
        }
    }

    /// Returns the space type that the spaces now have.
    pub fn assign(self, model: &mut Document, spaces: &[ObjectId]) -> Result<ObjectId, Rejected> {
        let id = self.space_type(model)?;
        let link = handle(model, id);
        spaces.iter().try_for_each(|space| model.set(*space, "space_type_name", &link))?;
        Ok(id)
    }

    /// Marks one of the user's own space types, which keeps its loads.
    pub(crate) fn label(self, model: &mut Document, space_type: ObjectId) -> Result<(), Rejected> {
        set(model, space_type, self.fields())
    }

    fn fields(self) -> Json {
        json!({
            "standards_building_type": self.building_type.name(),
            "standards_space_type": self.share.space_type,
        })
    }
}

/// Whether people use it. A plenum, an attic and a shaft are no rooms.
pub fn is_room(space: &Space) -> bool {
    let label = space_type(space.object).and_then(|it| it.get("standards_space_type"));
    space.is_part_of_floor_area() && !label.is_some_and(|it| listed::is_void(&it))
}

/// Takes spaces out of the floor area, and away from their types' loads.
pub fn make_void(model: &mut Document, spaces: &[ObjectId]) -> Result<(), Rejected> {
    let fields = json!({ "part_of_total_floor_area": "No", "space_type_name": null });
    spaces.iter().try_for_each(|space| set(model, *space, fields.clone()))
}

fn is_any_office(space_type: Object) -> bool {
    space_type
        .get("standards_building_type")
        .is_some_and(|it| same_letters(&it, listed::ANY_OFFICE))
}

/// The type that has most of the floor area. Where that is an office of no stated size, or no space
/// has a type, it is the one that was `asked` for, and such an office's space types become its own.
pub fn settle_building_type(
    model: &mut Document,
    asked: Option<BuildingType>,
) -> Result<BuildingType, Rejected> {
    let (mut areas, mut any_office) = ([0.0; BuildingType::ALL.len()], 0.0);
    for space in spaces(model) {
        let Some(own) = space_type(space.object) else { continue };
        let area = space.size().floor_area_m2.unwrap_or(0.0) * space.multiplier;
        match Usage::of_type(own) {
            Some(_) if is_any_office(own) => any_office += area,
            Some(usage) => areas[usage.building_type as usize] += area,
            None => {}
        }
    }
    let largest = BuildingType::ALL.into_iter().zip(areas).max_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((largest, _)) = largest.filter(|(_, area)| *area > any_office) {
        return Ok(largest);
    }
    let stated = stated_building_type(model);
    if any_office == 0.0 {
        return Ok(asked.or(stated).unwrap_or(BuildingType::SmallOffice));
    }
    if let Some(other) = asked.filter(|it| !it.is_office()) {
        let offices = model.of_type("OS:SpaceType").filter(|it| is_any_office(*it));
        for id in offices.map(|it| it.id).collect::<Vec<_>>() {
            model.set(id, "standards_building_type", other.name())?;
        }
    }
    let fitting = LARGEST_OFFICES_FT2.iter().find(|(most, _)| any_office < most * SQUARE_FOOT);
    let by_size = fitting.map_or(BuildingType::LargeOffice, |(_, it)| *it);
    Ok(asked.or(stated.filter(|it| it.is_office())).unwrap_or(by_size))
}

/// The edition that the model's building states, if typical buildings have it.
pub fn stated_template(model: &Document) -> Option<Template> {
    let stated = Template::parse(&model.first("OS:Building")?.get("standards_template")?);
    stated.ok().filter(|it| !it.is_baseline())
}

/// The type that the model's building states, whatever its spaces are.
fn stated_building_type(model: &Document) -> Option<BuildingType> {
    BuildingType::find(&model.first("OS:Building")?.get("standards_building_type")?)
}

/// The model's `OS:Building`, which is added if need be.
pub(crate) fn building(model: &mut Document) -> Result<ObjectId, Rejected> {
    match model.first("OS:Building").map(|it| it.id) {
        Some(id) => Ok(id),
        None => add(model, "OS:Building", "Building 1", json!({})),
    }
}
