//! The envelope as the engine rated it, against the prescriptive limits.

use std::collections::BTreeMap;

use bem_building::patterns::{Patterns, says};
use bem_results::Envelope;
use bem_standards::{Element, EnvelopeLimit, Occupancy};
use foldhash::HashSet;

use super::{Audit, Tally, Unmade};
use crate::quantity::Quantity;

const MARGIN: f64 = 1.1;
const MAX_GLAZED_SHARE: f64 = 0.4;

/// The surfaces of one construction in one place.
struct Assembly {
    element: Element,
    area_m2: f64,
    u_factor: Option<f64>,
    shgc: Option<f64>,
}

pub(super) fn conductance(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    let zone = audit.climate_zone()?;
    tally.threshold = format!(
        "U-factor and SHGC within 10 % of the laxest class of construction in zone {zone}; windows up to 40 % of walls"
    );
    let occupancies =
        audit.building.map_or(&[Occupancy::Nonresidential][..], |(it, _)| it.occupancies);
    for ((construction, place), it) in assemblies(audit, tally)? {
        let mut limits = Vec::new();
        for occupancy in occupancies {
            limits.extend(audit.code.envelope(zone, it.element, *occupancy)?);
        }
        let mut compare = |what: &str,
                           unit: Quantity,
                           own: Option<f64>,
                           of: fn(&EnvelopeLimit) -> Option<f64>| {
            let stated = limits.iter().filter_map(|limit| Some((of(limit)?, limit)));
            let laxest = stated.max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((own, (most, limit))) = own.zip(laxest) else { return false };
            tally.cite(&limit.source);
            tally.expect(own <= most * MARGIN, || {
                let (name, area) =
                    (audit.name(&construction), audit.quantity("m2", 0).with_unit(it.area_m2));
                let [own, most] = [own, most].map(|it| unit.number(it));
                format!("{place} {name} ({area}): {what} {own}, limit {most}")
            });
            true
        };
        let unit = audit.quantity("W/m2-K", 2);
        let is_rated = compare(&format!("U-factor in {}", unit.unit), unit, it.u_factor, |limit| {
            limit.u_factor
        });
        if !(is_rated | compare("SHGC", Quantity::plain(2), it.shgc, |limit| limit.shgc)) {
            tally.leave_out(format!(
                "{place} {}, which has no rating or no limit",
                audit.name(&construction)
            ));
        }
    }
    let conditioned = || audit.zones.iter().filter(|zone| zone.is_conditioned);
    let walls = audit.sql.table("InputVerificationandResultsSummary", "Window-Wall Ratio")?;
    let ratio = walls.row("Gross Window-Wall Ratio").and_then(|row| row.number("Total"));
    if let Some(share) = ratio.filter(|_| conditioned().next().is_some()).map(|it| it / 100.0) {
        tally.facts = format!("Windows are {:.0} % of the walls.", share * 100.0);
        tally.expect(share <= MAX_GLAZED_SHARE + 0.005, || {
            "There is more glass than the prescriptive path allows".into()
        });
    }
    Ok(())
}

/// By construction and place.
fn assemblies(
    audit: &Audit,
    tally: &mut Tally,
) -> Result<BTreeMap<(String, String), Assembly>, Unmade> {
    let Envelope { opaque, fenestration, doors } = Envelope::read(audit.sql)?;
    let unconditioned = audit.zones.iter().filter(|zone| !zone.is_conditioned);
    let unconditioned: HashSet<_> = unconditioned.map(|zone| zone.name.as_str()).collect();
    let mut all = BTreeMap::new();
    let mut add = |zone: &str, construction: &str, it: Assembly| {
        if unconditioned.contains(zone) {
            return tally.leave_out("the surfaces of unconditioned zones, such as attics");
        }
        if it.element == Element::Slab {
            return tally.leave_out("surfaces on the ground");
        }
        let (key, area_m2) = ((construction.to_owned(), format!("{:?}", it.element)), it.area_m2);
        all.entry(key).or_insert(Assembly { area_m2: 0.0, ..it }).area_m2 += area_m2;
    };
    for it in &opaque {
        let is_buried = audit.model.named(&it.name).any(|surface| {
            let boundary = surface.get("outside_boundary_condition");
            Patterns("*:GroundContact *:Underground").has(surface)
                || boundary.is_some_and(|it| !it.eq_ignore_ascii_case("Outdoors"))
        });
        let element = match it.tilt.unwrap_or(90.0) {
            _ if is_buried => Element::Slab,
            ..60.0 => Element::Roof,
            120.0.. => Element::Floor,
            _ => Element::Wall,
        };
        add(
            &it.zone,
            &it.construction,
            Assembly { element, area_m2: it.net_area_m2, u_factor: it.u_factor, shgc: None },
        );
    }
    for it in &doors {
        let element = Element::Door;
        add(
            &it.zone,
            &it.construction,
            Assembly { element, area_m2: it.net_area_m2, u_factor: it.u_factor, shgc: None },
        );
    }
    for it in &fenestration {
        let is_door =
            |it: bem_document::Object| it.is("GlazedDoor") || says(it, "surface_type", "GlassDoor");
        let element = match it.tilt.unwrap_or(90.0) {
            ..60.0 => Element::Skylight,
            _ if audit.model.named(&it.name).any(is_door) => Element::GlassDoor,
            _ => Element::Window,
        };
        add(
            &it.zone,
            &it.construction,
            Assembly { element, area_m2: it.area_m2, u_factor: it.u_factor, shgc: it.shgc },
        );
    }
    Ok(all)
}
