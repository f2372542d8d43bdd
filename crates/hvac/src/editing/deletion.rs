//! Deleting any object, with a word on what that costs the loops and the zones' outdoor air.

use bem_building::patterns::Patterns;
use bem_building::{Deleted, NotDeleted};
use bem_document::{Document, Format, ObjectId};

use super::unfinished::Known;
use crate::takeover::{about, design_outdoor_air};

/// Only these are worth reading all loops for.
const EQUIPMENT: Patterns = Patterns(
    "AirLoopHVAC* AirTerminal:* Boiler:* Chiller:* Coil* CoolingTower:* District* *FluidCooler:* \
     Fan:* *HeatExchanger:* *Pump* PlantLoop SetpointManager:* WaterHeater:* ZoneHVAC:*",
);

pub fn delete(model: &mut Document, ids: &[ObjectId], force: bool) -> Result<Deleted, NotDeleted> {
    if model.format() != Format::Osm || !ids.iter().any(|id| EQUIPMENT.has(model.object(*id))) {
        return bem_building::delete(model, ids, force);
    }
    let zones: Vec<_> = model.of_type("OS:ThermalZone").map(|it| it.id).collect();
    let (known, had) = (Known::of(model), design_outdoor_air(model, &zones));
    let mut deleted = bem_building::delete(model, ids, force)?;
    deleted.warnings.extend(known.news(model));
    let flows = had.into_iter().zip(design_outdoor_air(model, &zones));
    let stuffy = zones.into_iter().zip(flows).filter(|(_, (had, has))| *had > 0.0 && *has == 0.0);
    let stuffy: Vec<_> = stuffy.map(|(zone, _)| zone).collect();
    let text = "had outdoor air and will get none now, which would show as a saving.";
    deleted.warnings.extend(about(model, &stuffy, text));
    Ok(deleted)
}
