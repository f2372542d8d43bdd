//! EMS programs that override what a retrofit changes.

use bem_building::duplicate;
use bem_building::patterns::Patterns;
use bem_document::{Document, Object, ObjectId, Reference, Rejected};

use crate::sharing::{link, point};

const ACTUATORS: Patterns = Patterns("EnergyManagementSystem:Actuator ExternalInterface:*Actuator");
const PROGRAMS: Patterns =
    Patterns("EnergyManagementSystem:Program EnergyManagementSystem:Subroutine");

/// The fields by which actuators name an object.
pub fn actuators(object: Object) -> Vec<Reference> {
    let mut all = object.document.referrers(object.id);
    all.retain(|by| ACTUATORS.has(object.document.object(by.from)));
    all
}

/// Makes the programs that set an actuator give the same values to `copy`. Returns whether any
/// does, as code outside the model can set one too.
pub fn extend_to(
    model: &mut Document,
    actuator: Reference,
    copy: ObjectId,
) -> Result<bool, Rejected> {
    let name = model.object(actuator.from).name().unwrap_or_default().into_owned();
    let spellings = [link(model, actuator.from), name.clone()];
    let value_in = |line: &str| {
        let (command, value) = line.split_once('=')?;
        let [verb, variable] = command.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_ours = spellings.iter().any(|it| it.eq_ignore_ascii_case(variable));
        (is_ours && verb.eq_ignore_ascii_case("SET")).then(|| value.trim().to_owned())
    };
    let sets_it = |program: &Object| program.values().any(|line| value_in(&line).is_some());
    let programs: Vec<_> = PROGRAMS.objects(model).filter(sets_it).map(|it| it.id).collect();
    if programs.is_empty() {
        return Ok(false);
    }
    // Its name is a variable's, which can hold no space.
    let mut names = (2_u32..).map(|number| format!("{name}_{number}"));
    let name = names.find(|it| model.named(it).next().is_none()).unwrap_or_default();
    let twin = duplicate(model, actuator.from, &name)?;
    point(model, Reference { from: twin, ..actuator }, copy)?;
    let variable = link(model, twin);
    for program in programs {
        let doubled = model.object(program).to_values().into_iter().flat_map(|line| {
            value_in(&line).map(|it| format!("SET {variable} = {it}")).into_iter().chain([line])
        });
        model.set_all(program, doubled.collect())?;
    }
    Ok(true)
}
