//! Finds zones and loops by the names that callers give. A refusal lists the valid choices.

use bem_document::{Document, Object, ObjectId, Rejected, clipped, did_you_mean, reject};
use foldhash::HashSet;

use crate::topology::{AirLoop, PlantLoop};

const CHOICES_SHOWN: usize = 20;

/// The one among `choices` that has this name or handle. `what` is a noun, such as `Component`.
pub fn among<'a>(
    what: &str,
    given: &str,
    choices: impl Iterator<Item = Object<'a>>,
) -> Result<Object<'a>, Rejected> {
    let (given, choices): (_, Vec<_>) = (given.trim(), choices.collect());
    let answers = |it: &&Object| {
        it.name().into_iter().chain([it.handle()]).any(|own| own.eq_ignore_ascii_case(given))
    };
    match choices.iter().filter(answers).collect::<Vec<_>>()[..] {
        [] => {}
        [only] => return Ok(*only),
        [one, other, ..] => reject!(
            "{given:?} could mean {one} ({}) or {other} ({}). Give the handle.",
            one.handle(),
            other.handle()
        ),
    }
    let names: Vec<_> = choices.iter().filter_map(|it| it.name()).collect();
    let shown = names[..names.len().min(CHOICES_SHOWN)].join(", ");
    let valid = match names.len() {
        0 => "There is none.".into(),
        1..=CHOICES_SHOWN => format!("Valid: {shown}."),
        all => format!("Valid: {shown} and {} more.", all - CHOICES_SHOWN),
    };
    reject!("{what} '{}' not found.{} {valid}", clipped(given, 200), did_you_mean(given, &names))
}

fn of_type<'a>(
    model: &'a Document,
    (what, type_name): (&str, &str),
    given: &str,
) -> Result<Object<'a>, Rejected> {
    match model.named(given.trim()).find(|it| it.is(type_name)) {
        Some(found) => Ok(found),
        None => among(what, given, model.of_type(type_name)),
    }
}

pub fn zone(model: &Document, name: &str) -> Result<ObjectId, Rejected> {
    Ok(of_type(model, ("Thermal zone", "OS:ThermalZone"), name)?.id)
}

/// Each once, in the order given.
pub fn zones(model: &Document, names: &[impl AsRef<str>]) -> Result<Vec<ObjectId>, Rejected> {
    let found = names.iter().map(|name| zone(model, name.as_ref()));
    let (mut found, mut met) = (found.collect::<Result<Vec<_>, _>>()?, HashSet::default());
    found.retain(|id| met.insert(*id));
    Ok(found)
}

pub fn air_loop(model: &Document, name: &str) -> Result<AirLoop, Rejected> {
    AirLoop::of(of_type(model, ("Air loop", "OS:AirLoopHVAC"), name)?)
}

pub fn plant_loop(model: &Document, name: &str) -> Result<PlantLoop, Rejected> {
    PlantLoop::of(of_type(model, ("Plant loop", "OS:PlantLoop"), name)?)
}
