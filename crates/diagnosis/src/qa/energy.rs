//! What the year's simulation gave.

use bem_results::units::{KBTU_FT2_PER_MJ_M2, System};
use bem_results::{EndUses, Frequency, MAX_UNMET_HOURS, MonthlyEnergy, Point, Span, ZoneUnmet};
use bem_standards::ashrae_zone;

use super::prototypes::USES;
use super::{Audit, SCREEN, Tally, Unmade, extremes};

const PROTOTYPES: &str = "PNNL's 90.1-2013 prototypes, as reported in openstudio-standards";
/// How far a credible building lies from the prototypes, as a factor either way.
const SPREAD: f64 = 2.0;
/// An end use that is off by less than this share of the prototypes' total does not matter.
const MATERIAL_SHARE: f64 = 0.1;
const MAX_OVERLAP: f64 = 0.15;
const REHEAT_ADVICE: &str =
    "Look at the terminals' minimum flows, supply air reset, and coils whose setpoints differ.";
const COIL_METERS: [&str; 2] = ["HeatingCoils:EnergyTransfer", "CoolingCoils:EnergyTransfer"];

impl Audit<'_> {
    fn annual_eui(&self) -> Result<f64, Unmade> {
        let simulated = &self.summary.simulated;
        self.summary.eui().ok_or_else(|| match simulated.is_annual() {
            true => "the building has no floor area".into(),
            false => {
                Unmade(format!("a run of {simulated} has no annual EUI; run with annual=true"))
            }
        })
    }

    /// The range, over the prototypes of this type in this climate, of a figure from their uses.
    fn reference(&self, figure: impl Fn(&[u16; 7]) -> u16) -> Result<[f64; 2], Unmade> {
        let numbers = self.climate_zone.map_or(vec![1, 4, 7], |zone| vec![ashrae_zone(zone).0]);
        let values = self.building()?.prototypes.iter().flat_map(|by_zone| {
            let known = by_zone.each_ref().map(|uses| f64::from(figure(uses)));
            numbers.iter().map(move |&number| {
                let along = f64::from(number.clamp(1, 7) - 1) / 3.0;
                let below = usize::from(along >= 1.0);
                known[below] + (known[below + 1] - known[below]) * (along - below as f64)
            })
        });
        Ok(extremes(values).unwrap_or_default())
    }

    fn peers(&self) -> String {
        let (kind, origin) = self.building.map_or(("", ""), |(it, origin)| (it.name, origin));
        let climate = self.climate_zone.map_or("zones 1 to 7".into(), |it| format!("zone {it}"));
        format!("{kind} (from {origin}) in {climate}")
    }
}

pub(super) fn eui(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    let eui = audit.annual_eui()?;
    let by_area = audit.quantity("MJ/m2", 0);
    let ip = format!("{:.1} kBtu/ft2", eui * KBTU_FT2_PER_MJ_M2);
    let stated = if audit.system == System::Ip { ip } else { format!("{eui:.0} MJ/m2 ({ip})") };
    tally.facts = format!("Total site EUI is {stated} over the total floor area.");
    if eui <= 0.0 {
        tally.require(false, || "The building uses no energy.".into());
    }
    let [low, high] = audit.reference(|uses| uses.iter().sum())?;
    let (least, most) = (low / SPREAD, high * SPREAD);
    let band = format!(
        "{}: half to twice the {} to {} of the prototypes for {}",
        by_area.range(least, most),
        by_area.number(low),
        by_area.number(high),
        audit.peers()
    );
    tally.limits(band, PROTOTYPES);
    tally.expect((least..=most).contains(&eui), || {
        let (side, nearest) = if eui < least { ("lowest", low) } else { ("highest", high) };
        format!("It is {:.2} times the {side} prototype's.", eui / nearest)
    });
    Ok(())
}

pub(super) fn end_uses(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    audit.annual_eui()?;
    let (all, area) = (EndUses::read(audit.sql)?, audit.summary.total_area_m2);
    let own = USES.map(|(_, rows)| {
        let uses = all.uses.iter().filter(|it| rows.contains(&it.name.as_str()));
        uses.flat_map(|it| &it.fuels_gj).fold(0.0, |sum, (_, gj)| sum + gj * 1000.0 / area)
    });
    let by_area = audit.quantity("MJ/m2", 0);
    let listed: Vec<_> = USES
        .iter()
        .zip(own)
        .map(|((name, _), it)| format!("{name} {}", by_area.number(it)))
        .collect();
    tally.facts = format!("In {}: {}.", by_area.unit, listed.join(", "));
    if audit.layout.zones.iter().any(|it| it.has_ideal_air) {
        tally.facts += " Ideal air counts loads as energy, and has no fans.";
    }
    let [total, _] = audit.reference(|uses| uses.iter().sum())?;
    let material = total * MATERIAL_SHARE;
    tally.limits(
        format!("half to twice the prototypes', or within {}", by_area.with_unit(material)),
        PROTOTYPES,
    );
    for (at, (name, _)) in USES.iter().enumerate() {
        let [low, high] = audit.reference(|uses| uses[at])?;
        let band = (low / SPREAD).min(low - material)..=(high * SPREAD).max(high + material);
        tally.expect(band.contains(&own[at]), || {
            let [low, high] = [low, high].map(|it| by_area.number(it));
            format!(
                "{name}: {}, where the prototypes have {low} to {high}",
                by_area.with_unit(own[at])
            )
        });
    }
    Ok(())
}

pub(super) fn unmet_hours(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    tally.limits(format!("{MAX_UNMET_HOURS} hours a year"), "90.1 Appendix G");
    let simulated = &audit.summary.simulated;
    let unmet =
        audit.summary.unmet.ok_or("design days have no unmet hours; run with annual=true")?;
    if audit.zones.iter().all(|zone| !zone.is_conditioned) {
        return Err("no zone is conditioned".into());
    }
    // With nobody in, the occupied hours are zero whatever happens.
    let is_occupied = audit.zones.iter().any(|zone| zone.m2_per_person.is_some_and(|it| it > 0.0));
    let (heating, cooling, when) = match is_occupied {
        true => (unmet.occupied_heating, unmet.occupied_cooling, "while occupied"),
        false => (
            unmet.heating.unwrap_or(0.0),
            unmet.cooling.unwrap_or(0.0),
            "at any time (it has no people)",
        ),
    };
    tally.facts =
        format!("{heating:.1} h in heating and {cooling:.1} h in cooling {when}, in {simulated}.");
    let total = if is_occupied { unmet.occupied } else { heating + cooling };
    let zones = ZoneUnmet::read_all(audit.sql)?;
    let hours = |it: &ZoneUnmet| match is_occupied {
        true => it.occupied_heating + it.occupied_cooling,
        false => it.heating + it.cooling,
    };
    let fault = || {
        let worst = zones.iter().max_by(|a, b| hours(a).total_cmp(&hours(b)));
        let worst =
            worst.map(|it| format!("{} is worst, with {:.1} h. ", audit.name(&it.zone), hours(it)));
        format!("{}diagnose_run gives the likely reason.", worst.unwrap_or_default())
    };
    if simulated.is_annual() || total > MAX_UNMET_HOURS {
        tally.require(total <= MAX_UNMET_HOURS, fault);
    } else if total > MAX_UNMET_HOURS * simulated.weather_hours / 8760.0 {
        tally.threshold += ", in proportion for part of one";
        tally.expect(false, fault);
    } else {
        return Err(
            "part of a year cannot show that a year keeps the limit; run with annual=true".into()
        );
    }
    Ok(())
}

/// Heat that the coils add and remove within one hour, anywhere in the building.
pub(super) fn overlap(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    let limit = format!("{:.0} % of all coils' heating and cooling", MAX_OVERLAP * 100.0);
    tally.limits(limit, SCREEN);
    if !audit.summary.simulated.has_weather() {
        return Err("design days do not show it; run with annual=true".into());
    }
    let uses = EndUses::read(audit.sql)?;
    if let Some(unused) =
        ["Heating", "Cooling"].iter().find(|name| uses.uses.iter().all(|it| it.name != **name))
    {
        return Err(Unmade(format!("the run has no {}", unused.to_lowercase())));
    }
    if audit.layout.zones.iter().all(|it| it.has_ideal_air || it.equipment.is_empty()) {
        return Err("ideal air has no coils".into());
    }
    let hourly = |name| -> Result<Option<Vec<Point>>, Unmade> {
        let meters = audit.sql.matching(name, None)?;
        let meter = meters.into_iter().find(|it| it.frequency == Frequency::Hourly);
        Ok(meter.map(|it| audit.sql.series(it, &Span::default())).transpose()?.map(|it| it.points))
    };
    let (Some(heating), Some(cooling)) = (hourly(COIL_METERS[0])?, hourly(COIL_METERS[1])?) else {
        let [heating, cooling] = COIL_METERS;
        tally.leave_out(format!(
            "hour by hour, which takes the hourly meters {heating} and {cooling} (add_output_meter)"
        ));
        return summer_heating(audit, tally);
    };
    let both = || heating.iter().zip(&cooling).map(|(a, b)| (a.value, b.value));
    let cancelled: f64 = both().map(|(a, b)| 2.0 * a.min(b)).sum();
    let share = cancelled / both().map(|(a, b)| a + b).sum::<f64>().max(1.0);
    tally.facts = format!(
        "{:.1} % of the coils' heating and cooling ({}) is offset by the other in the same hour.",
        share * 100.0,
        audit.quantity("GJ", 1).with_unit(cancelled / 1e9)
    );
    tally.expect(share <= MAX_OVERLAP, || REHEAT_ADVICE.into());
    Ok(())
}

/// What months can show of it: heating in the month of most cooling is reheat.
fn summer_heating(audit: &Audit, tally: &mut Tally) -> Result<(), Unmade> {
    tally.threshold = format!(
        "heating in the month of most cooling up to {:.0} % of the most in any month",
        MAX_OVERLAP * 100.0
    );
    let fuels = MonthlyEnergy::read(audit.sql)?.fuels;
    let [heating, cooling] = ["Heating", "Cooling"].map(|wanted| {
        let uses =
            || fuels.iter().flat_map(|it| &it.end_uses_gj).filter(move |(name, _)| *name == wanted);
        (0..12).map(|month| uses().filter_map(|(_, gj)| gj[month]).sum()).collect::<Vec<f64>>()
    });
    let peak = |months: &[f64]| {
        (0..12).max_by(|a, b| months[*a].total_cmp(&months[*b])).filter(|at| months[*at] > 0.0)
    };
    let (winter, summer) = (peak(&heating)
        .zip(peak(&cooling))
        .filter(|_| audit.summary.simulated.is_annual()))
    .ok_or("month by month, which takes a year of heating and cooling on gas or electricity")?;
    let share = heating[summer] / heating[winter];
    tally.facts = format!(
        "Month {} has the most cooling, and {} of heating: {:.0} % of the most in any month.",
        summer + 1,
        audit.quantity("GJ", 1).with_unit(heating[summer]),
        share * 100.0
    );
    tally.expect(share <= MAX_OVERLAP, || REHEAT_ADVICE.into());
    Ok(())
}
