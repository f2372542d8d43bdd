//! The one COP of a coil that has one for each speed.

use bem_building::patterns::Patterns;
use bem_document::{Document, Object, ObjectId, Rejected, number, rounded};

/// Stands for the field of a property that is kept speed by speed.
pub const BY_SPEED: &str = "cop_by_speed";

/// Where each speed's COP stands, slowest first. An OSM has an object for each speed.
fn cops(coil: Object<'_>) -> Vec<(Object<'_>, usize)> {
    let speeds = coil.target("speed_data_list").unwrap_or(coil).targets().into_iter();
    let speeds = speeds.map(|(_, it)| it).filter(|it| Patterns("*:StageData *:SpeedData").has(*it));
    let all = [coil].into_iter().chain(speeds).flat_map(|holder| {
        let places = (0..holder.value_count()).map(move |at| (holder, at));
        places.filter(|(holder, at)| Patterns("*_cop").has_field(*holder, *at))
    });
    all.take(coil.number("number_of_speeds").map_or(usize::MAX, |it| it as usize)).collect()
}

/// That of the nominal speed, or else of the highest.
pub fn rated(coil: Object) -> Option<f64> {
    let all = cops(coil);
    let nominal = coil.number("nominal_speed_level").and_then(|it| (it as usize).checked_sub(1));
    let (holder, at) = nominal.and_then(|at| all.get(at)).or(all.last())?;
    number(&holder.value(*at)).filter(|cop| *cop > 0.0)
}

/// Moves all speeds in proportion.
pub fn set(model: &mut Document, id: ObjectId, cop: f64) -> Result<(), Rejected> {
    let coil = model.object(id);
    let Some(old) = rated(coil) else { return Ok(()) };
    let scaled = |(holder, at): (Object, usize)| {
        Some((holder.id, at, number(&holder.value(at))? * cop / old))
    };
    for (id, at, cop) in cops(coil).into_iter().filter_map(scaled).collect::<Vec<_>>() {
        model.set_at(id, at, &rounded(cop, 6).to_string())?;
    }
    Ok(())
}
