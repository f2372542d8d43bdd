//! People, lights, equipment and outdoor air, which hang on the space types.

use bem_building::contents::{ScheduleKind, constant_schedule};
use bem_document::units::SQUARE_FOOT;
use bem_document::{ObjectId, Rejected, rounded};
use bem_hvac::fields;
use bem_hvac::topology::{Builder, Fields};

use super::rooms::Group;
use super::week::{Purpose, Week};
use super::{Lighting, Prototype, outdoor_air};
use crate::{Assumptions, Context};

/// From 2016, what may stay on when nobody is in (9.4.1.1).
const AFTER_HOURS_W_M2: f64 = 0.02 / SQUARE_FOOT;
const AFTER_HOURS_FROM: u16 = 2016;
/// Switched receptacles (8.4.2), and guest rooms' (9.4.1).
const RECEPTACLES_FROM: u16 = 2010;

/// Of the whole building, for the record.
#[derive(Default)]
pub(super) struct Totals {
    area_m2: f64,
    people: f64,
    lights_w: f64,
    equipment_w: f64,
    gas_w: f64,
    outdoor_m3_s: f64,
    sensed_m2: f64,
    is_dark_after_hours: bool,
    has_switched_receptacles: bool,
    /// Space types that had loads of their own.
    kept: usize,
}

pub(super) fn add(
    b: &mut Builder,
    context: &Context,
    group: &Group,
    lighting: &Lighting,
    totals: &mut Totals,
) -> Result<(), Rejected> {
    let kinds = ["OS:People", "OS:Lights", "OS:ElectricEquipment", "OS:GasEquipment"];
    let [people, lights, electric, gas] = kinds.map(|kind| group.has(b.model, kind));
    totals.kept += usize::from(people || lights || electric || gas);
    totals.area_m2 += group.area_m2;
    if !people {
        add_people(b, group, totals)?;
    }
    if !lights {
        add_lights(b, context, group, lighting, totals)?;
    }
    if !electric {
        add_electric_equipment(b, context, group, totals)?;
    }
    let share = group.usage.share;
    if !gas && share.gas_w_m2 > 0.0 {
        let schedule = group.usage.schedule(b.model, "gas", Purpose::Gain)?;
        let heat = heat_fields(share.gas_heat);
        per_area(b, group, ("GasEquipment", "Gas Equipment"), share.gas_w_m2, &heat, schedule)?;
        totals.gas_w += share.gas_w_m2 * group.area_m2;
    }
    add_outdoor_air(b, context, group, totals)
}

fn add_people(b: &mut Builder, group: &Group, totals: &mut Totals) -> Result<(), Rejected> {
    let density = rounded(group.usage.share.people_per_100_m2 / 100.0, 5);
    if density == 0.0 {
        return Ok(());
    }
    let watts = Prototype::of(group.usage.building_type).activity_w;
    let activity =
        constant_schedule(b.model, &format!("Activity {watts} W"), ScheduleKind::Activity, watts)?;
    let amount = fields! {
        number_of_people_calculation_method: "People/Area",
        people_per_space_floor_area: density,
    };
    let definition = b.make("People:Definition", &group.name("People Definition"), amount)?;
    let own = fields! {
        people_definition_name: definition,
        space_or_spacetype_name: group.space_type,
        number_of_people_schedule_name: group.usage.schedule(b.model, "people", Purpose::Gain)?,
        activity_level_schedule_name: activity,
    };
    totals.people += density * group.area_m2;
    b.make("People", &group.name("People"), own).map(drop)
}

fn add_lights(
    b: &mut Builder,
    context: &Context,
    group: &Group,
    lighting: &Lighting,
    totals: &mut Totals,
) -> Result<(), Rejected> {
    let (usage, all_w_m2) = (group.usage, lighting.w_m2 + lighting.display_w_m2);
    let saving = if lighting.has_sensors { usage.share.sensor_saving } else { 0.0 };
    let mut week = usage.week("lights").1.map(|on| on * (1.0 - saving));
    if context.code.template.year() >= AFTER_HOURS_FROM && !usage.week("operation").1.is_constant()
    {
        let most = AFTER_HOURS_W_M2 / all_w_m2;
        week = week.zip(usage.week("people").1, |on, people| match people > 0.0 {
            true => on,
            false => on.min(most),
        });
        totals.is_dark_after_hours = true;
    }
    let schedule = controlled(b, context, group, "lights", week)?;
    let heat = fields! { fraction_radiant: 0.7, fraction_visible: 0.2 };
    for (part, w_m2) in [("Lights", lighting.w_m2), ("Display Lights", lighting.display_w_m2)] {
        per_area(b, group, ("Lights", part), w_m2, heat, schedule)?;
    }
    totals.lights_w += all_w_m2 * group.area_m2;
    totals.sensed_m2 += if saving > 0.0 { group.area_m2 } else { 0.0 };
    Ok(())
}

fn add_electric_equipment(
    b: &mut Builder,
    context: &Context,
    group: &Group,
    totals: &mut Totals,
) -> Result<(), Rejected> {
    let share = group.usage.share;
    if share.equipment_w_m2 > 0.0 {
        let is_switched = context.code.template.year() >= RECEPTACLES_FROM;
        let saving = if is_switched { share.receptacle_saving } else { 0.0 };
        let week = group.usage.week("equipment").1.map(|on| on * (1.0 - saving));
        let schedule = controlled(b, context, group, "equipment", week)?;
        let heat = heat_fields(share.equipment_heat);
        per_area(
            b,
            group,
            ("ElectricEquipment", "Equipment"),
            share.equipment_w_m2,
            &heat,
            schedule,
        )?;
        totals.has_switched_receptacles |= saving > 0.0;
    }
    if share.reach_in_w_m2 > 0.0 {
        let always = constant_schedule(b.model, "Always Full", ScheduleKind::Fractional, 1.0)?;
        let heat = heat_fields([0.0, 0.25, 0.0]);
        per_area(b, group, ("ElectricEquipment", "Reach-Ins"), share.reach_in_w_m2, &heat, always)?;
    }
    totals.equipment_w += (share.equipment_w_m2 + share.reach_in_w_m2) * group.area_m2;
    Ok(())
}

/// The type's schedule for a subject, or the space type's own where controls have changed it.
fn controlled(
    b: &mut Builder,
    context: &Context,
    group: &Group,
    subject: &'static str,
    week: Week,
) -> Result<ObjectId, Rejected> {
    let (usage, plain) = (group.usage, group.usage.week(subject).1);
    let week = week.sized_as(plain);
    if week == *plain {
        return usage.schedule(b.model, subject, Purpose::Gain);
    }
    let name = format!("{} {subject} {}", usage.share.space_type, context.code.template.year());
    week.schedule(b.model, usage.building_type, &name, Purpose::Gain)
}

fn heat_fields(
    [latent, radiant, lost]: [f64; 3],
) -> Vec<(&'static str, bem_hvac::topology::Value)> {
    fields! { fraction_latent: latent, fraction_radiant: radiant, fraction_lost: lost }.to_vec()
}

/// A load of a kind such as `Lights`, with its definition, unless it is nothing.
fn per_area(
    b: &mut Builder,
    group: &Group,
    (kind, part): (&str, &str),
    w_m2: f64,
    heat: Fields,
    schedule: ObjectId,
) -> Result<(), Rejected> {
    if w_m2 == 0.0 {
        return Ok(());
    }
    let amount: Fields = fields! {
        design_level_calculation_method: "Watts/Area",
        watts_per_space_floor_area: rounded(w_m2, 3),
    };
    let name = group.name(part);
    let definition = b.make(
        &format!("{kind}:Definition"),
        &format!("{name} Definition"),
        &[amount, heat].concat(),
    )?;
    let link = match kind {
        "Lights" => "lights_definition_name",
        "GasEquipment" => "gas_equipment_definition_name",
        _ => "electric_equipment_definition_name",
    };
    let own: Fields =
        fields! { space_or_spacetype_name: group.space_type, schedule_name: schedule };
    b.make(kind, &name, &[own, &[(link, definition.into())]].concat()).map(drop)
}

fn add_outdoor_air(
    b: &mut Builder,
    context: &Context,
    group: &Group,
    totals: &mut Totals,
) -> Result<(), Rejected> {
    let own = b.object(group.space_type).target("design_specification_outdoor_air_object_name");
    if own.is_some() {
        return Ok(());
    }
    let air = outdoor_air(context.code, group.usage.share)?;
    let rates = fields! {
        outdoor_air_method: "Sum",
        outdoor_air_flow_per_person: rounded(air.per_person, 7),
        outdoor_air_flow_per_floor_area: rounded(air.per_m2, 7),
    };
    let id = b.make("DesignSpecification:OutdoorAir", &group.name("Ventilation"), rates)?;
    let people_per_m2 = group.usage.share.people_per_100_m2 / 100.0;
    totals.outdoor_m3_s += (air.per_person * people_per_m2 + air.per_m2) * group.area_m2;
    b.set(group.space_type, fields! { design_specification_outdoor_air_object_name: id })
}

impl Totals {
    pub fn note(&self, context: &Context, assumed: &mut Assumptions) {
        let (year, source) =
            (context.code.template.year(), Prototype::of(context.building_type).source);
        let density = |watts: f64| format!("{:.1} W/m2", watts / self.area_m2);
        assumed.note("People", format!("{:.0} at the peak", self.people), source);
        assumed.note("Lights", density(self.lights_w), format!("90.1-{year} section 9"));
        let mut equipment = format!("{} electric", density(self.equipment_w));
        if self.gas_w > 0.0 {
            equipment += &format!(", {} gas", density(self.gas_w));
        }
        assumed.note("Equipment", equipment, source);
        let air = format!("{:.2} m3/s", self.outdoor_m3_s);
        assumed.note(
            "Outdoor air",
            air,
            format!("62.1-{year}; the prototype's where it has no rate"),
        );
        let sensed = 100.0 * self.sensed_m2 / self.area_m2;
        let controls = [
            (sensed > 0.0).then(|| format!("occupancy sensors on {sensed:.0} % of the floor")),
            self.is_dark_after_hours.then(|| "lights off after hours".into()),
            self.has_switched_receptacles.then(|| "switched receptacles".into()),
        ];
        let controls: Vec<_> = controls.into_iter().flatten().collect();
        if !controls.is_empty() {
            let source = format!("90.1-{year}, with the prototype's savings");
            assumed.note("Controls", controls.join(", "), source);
        }
        if self.kept > 0 {
            let kept = format!("{} space types keep theirs, not counted above", self.kept);
            assumed.note("Existing loads", kept, "the model");
        }
    }
}
