//! Performance curves. One that is not 1 at its rating point scales the equipment in silence.

use bem_building::patterns::{Patterns, bare_type};
use bem_document::{Object, number};

use super::{Audit, SCREEN, Tally, Unmade};
use crate::models::name_of;

const RATED_BAND: [f64; 2] = [0.85, 1.15];
/// The standard's 30 %, and a tenth.
const MAX_FAN_POWER_AT_HALF_FLOW: f64 = 0.33;
/// Entering wet bulb and outdoor dry bulb, in C.
const DX_RATING_POINT: [f64; 2] = [19.44, 35.0];

pub(super) fn part_load(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    let [low, high] = RATED_BAND;
    tally.limits(
        format!("{low} to {high} at the rating point; variable fans up to 33 % power at half flow"),
        SCREEN,
    );
    let curved = Patterns(
        "Coil:Cooling:DX:*Speed Coil:Heating:DX:*Speed Chiller:Electric:EIR Boiler:HotWater",
    );
    for object in curved.objects(audit.model) {
        for (at, curve) in object.targets() {
            let Some(field) =
                object.field_at(at).filter(|_| Patterns("Curve:* Table:*").has(curve))
            else {
                continue;
            };
            let Some(point) = rating_point(object, &field.key) else { continue };
            match value_at(curve, point) {
                Some(value) => tally.expect((low..=high).contains(&value), || {
                    let [owner, curve] = [object, curve].map(|it| audit.name(&name_of(it)));
                    format!("{owner}: {curve} is {value:.2} at the rating point")
                }),
                None => tally.leave_out(bare_type(curve)),
            }
        }
    }
    for fan in audit.model.of_type("Fan:VariableVolume") {
        let terms =
            (1..=5).map(|it| fan.number(&format!("fan_power_coefficient_{it}")).unwrap_or(0.0));
        let [half, full] = [0.5, 1.0].map(|flow| polynomial(terms.clone(), flow));
        tally.cite("90.1 Section 6.5.3.2.1");
        tally.expect(half <= MAX_FAN_POWER_AT_HALF_FLOW && (low..=high).contains(&full), || {
            let name = audit.name(&name_of(fan));
            format!(
                "{name}: {:.0} % power at half flow and {:.0} % at full",
                half * 100.0,
                full * 100.0
            )
        });
    }
    let others = Patterns(
        "Coil:Cooling:DX *:WaterToAirHeatPump:* AirConditioner:Variable* HeatPump:* Chiller:Electric Chiller:Electric:Ref* Chiller:Absorption*",
    );
    others.objects(audit.model).for_each(|it| tally.leave_out(bare_type(it)));
    Ok(())
}

/// Where the curve in this field should be 1. `None` for one that has no such point.
fn rating_point(object: Object, field: &str) -> Option<[f64; 2]> {
    let fits = |fields| Patterns(fields).matches(field);
    match bare_type(object) {
        _ if fits("*defrost* *waste_heat* *crankcase* *sensible_heat_ratio*") => None,
        _ if fits("*flow_fraction* *part_load*") => Some([1.0; 2]),
        "Chiller:Electric:EIR" if fits("*of_temperature*") => Some([
            object.number("reference_leaving_chilled_water_temperature")?,
            object.number("reference_entering_condenser_fluid_temperature")?,
        ]),
        it if it.starts_with("Coil:Cooling") && fits("*of_temperature*") => Some(DX_RATING_POINT),
        _ => None,
    }
}

fn polynomial(terms: impl DoubleEndedIterator<Item = f64>, x: f64) -> f64 {
    terms.rfold(0.0, |sum, term| sum * x + term)
}

/// `None` for a form that is not a polynomial.
fn value_at(curve: Object, point: [f64; 2]) -> Option<f64> {
    let within = |axis: &str, value: f64| {
        let limit =
            |side: &str| curve.number(&format!("{side}imum_value_of_{axis}")).unwrap_or(value);
        value.max(limit("min")).min(limit("max"))
    };
    let (x, y) = (within("x", point[0]), within("y", point[1]));
    let term = |at: usize| number(&curve.value(at)).unwrap_or(0.0);
    let order = ["Curve:Linear", "Curve:Quadratic", "Curve:Cubic", "Curve:Quartic"]
        .iter()
        .position(|it| curve.is(it));
    match order {
        Some(order) => Some(polynomial((1..order + 3).map(term), x)),
        None => curve.is("Curve:Biquadratic").then(|| {
            [1.0, x, x * x, y, y * y, x * y]
                .iter()
                .zip(1..)
                .map(|(factor, at)| factor * term(at))
                .sum()
        }),
    }
}
