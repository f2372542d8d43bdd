//! The economizers of systems 3 to 8: by climate (G3.1.2.6), with a fixed dry-bulb limit (G3.1.2.7).

use bem_building::patterns::says;
use bem_document::units::{DEGREE_F, celsius};
use bem_document::{Document, Object, ObjectId, Rejected, rounded};

use crate::equipment::marks::{self, ECONOMIZER_BY_CLIMATE};
use crate::equipment::{Code, climate_zone};
use crate::fields;
use crate::topology::Builder;

/// Where the climate is not known.
const USUAL_LIMIT_C: f64 = celsius(70.0);
/// For one that is asked for where Appendix G has none: in hot, humid air (Table 6.5.1.1.3).
const HUMID_LIMIT_C: f64 = celsius(65.0);
const LIMIT: &str = "economizer_maximum_limit_dry_bulb_temperature";

/// The high limit, or `None` for no economizer.
fn choose(model: &Document, code: Code, wish: Option<bool>) -> Result<Option<f64>, Rejected> {
    let (is_required, limit) = match climate_zone(model)
        .map(|zone| code.economizer(zone))
        .transpose()?
    {
        Some(rule) => (rule.required_from_w.is_some(), rule.high_limit_c.unwrap_or(HUMID_LIMIT_C)),
        None => (true, USUAL_LIMIT_C),
    };
    Ok(wish.unwrap_or(is_required).then(|| rounded(limit, 2)))
}

/// As its mark records it: in whole degrees F, and 0 for none.
fn state(limit: Option<f64>) -> u32 {
    limit.map_or(0, |limit| (limit / DEGREE_F + 32.0).round() as u32)
}

/// `wish` is the caller's. Without one the climate decides, now and when it changes.
pub fn install(
    b: &mut Builder,
    code: Code,
    controller: ObjectId,
    wish: Option<bool>,
) -> Result<Option<f64>, Rejected> {
    let limit = choose(b.model, code, wish)?;
    b.set(
        controller,
        fields! {
            economizer_control_type: if limit.is_some() { "FixedDryBulb" } else { "NoEconomizer" },
            economizer_maximum_limit_dry_bulb_temperature: limit,
            economizer_maximum_limit_enthalpy: "",
            lockout_type: "NoLockout",
        },
    )?;
    if wish.is_none() {
        marks::put(b, controller, ECONOMIZER_BY_CLIMATE, state(limit))?;
    }
    Ok(limit)
}

/// Decides anew for those that nobody has changed since. Returns how many changed.
pub fn follow_climate(b: &mut Builder, code: Code) -> Result<usize, Rejected> {
    let due = state(choose(b.model, code, None)?);
    let is_stale = |controller: &Object| {
        let now = match says(*controller, "economizer_control_type", "NoEconomizer") {
            true => Some(0),
            false if says(*controller, "economizer_control_type", "FixedDryBulb") => {
                Some(state(controller.number(LIMIT)))
            }
            false => None,
        };
        marks::read(*controller, ECONOMIZER_BY_CLIMATE)
            .is_some_and(|own| Some(own) == now && own != due)
    };
    let all = b.model.of_type("OS:Controller:OutdoorAir");
    let stale: Vec<_> = all.filter(is_stale).map(|it| it.id).collect();
    stale.iter().try_for_each(|id| install(b, code, *id, None).map(drop))?;
    Ok(stale.len())
}
