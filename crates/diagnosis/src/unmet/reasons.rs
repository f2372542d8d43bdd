//! Why a zone misses its setpoint. Each reason is a fault that can be seen in the model.

use bem_building::patterns::Patterns;
use bem_document::{Document, Format, Object};
use bem_hvac::layout::Role;
use bem_results::units::System;
use bem_results::{SizedComponent, ZoneUnmet};
use serde_json::{Value, json};

use super::service::{Service, hourly};
use super::{Mode, ZoneMiss};
use crate::advice::Mend;
use crate::design::{self, MAX_DRIFT_K, MIN_SIZE_RATIO};
use crate::models::name_of;
use crate::qa::extremes;
use crate::{Run, ToolCall};

/// 1 F, which the 90.1 prototypes use.
const USUAL_TOLERANCE_K: f64 = 0.556;
const MILD_K: f64 = 4.0;
const SETBACK_K: f64 = 2.0;
/// How long a recovery from setback lasts.
const RECOVERY_HOURS: usize = 3;

pub struct Miss<'a, 'l> {
    pub run: &'l Run<'a>,
    pub model: &'a Document,
    pub zone: &'l ZoneMiss,
    pub service: Service<'a, 'l>,
    /// Of every zone.
    pub all: &'l [ZoneUnmet],
    pub sizes: &'l [SizedComponent],
    pub tolerance_k: f64,
    pub design_weather_c: Option<[f64; 2]>,
}

type Test = for<'a> fn(&Miss<'a, '_>) -> Option<Mend<'a>>;

/// Its name, cause and advice; whether it is tried only if none before it holds; and its test.
#[rustfmt::skip]
pub const REASONS: [([&str; 3], bool, Test); 10] = [
    (["no_equipment", "A zone has a setpoint that nothing is there to meet.", "Add equipment, or widen the setpoint."], false, no_equipment),
    (["off_while_occupied", "Equipment is scheduled off while people are in.", "Let it run from before they come until they leave."], false, off_while_occupied),
    (["undersized", "Equipment is smaller than the design days ask for.", "Autosize it, or state a larger size."], false, undersized),
    (["design_days", "Equipment is sized on design days that are milder than the weather.", "Take the design days from the weather's site."], false, mild_design_days),
    (["supply_setpoint", "A loop runs at a milder temperature than its coils were sized for.", "Make its setpoint and its design temperature agree."], false, supply_setpoint),
    (["single_zone_control", "One zone's thermostat runs a system that serves others.", "Give each zone a system of its own, or terminals with reheat."], false, single_zone_control),
    (["tight_tolerance", "The misses are small, and count only because the tolerance is tight.", "Report with a tolerance of 0.556 K (1 F), if the project's rules allow it."], true, tight_tolerance),
    (["setback_recovery", "The zone is still recovering from setback when people arrive.", "Start earlier, set back less, or keep the setback in the design days' schedule so that the sizing allows for it."], true, setback_recovery),
    (["stated_sizes", "Equipment has stated sizes, and the run has no sizing to compare them with.", "Switch sizing on and compare, or autosize it."], true, stated_sizes),
    (["unexplained", "None of the usual faults is in the model.", "Plot the zone's temperature and air flow with its supply temperature. Check the design days' schedules, and the sizing factors."], true, unexplained),
];

impl<'a> Miss<'a, '_> {
    /// The user's object, or else the engine's.
    fn shown(&self, object: Object<'a>) -> Object<'a> {
        self.run.models.origin(object).unwrap_or(object)
    }

    fn name(&self, object: Object<'a>) -> String {
        name_of(self.shown(object))
    }

    /// Sets fields of the user's only object of a type, or adds it.
    fn set_unique(&self, object_type: &str, fields: Value) -> Option<ToolCall> {
        let own = self.run.models.own?;
        let object_type =
            format!("{}{object_type}", if own.format() == Format::Osm { "OS:" } else { "" });
        Some(match own.first(&object_type) {
            Some(object) => ToolCall::update(object, fields),
            None => ToolCall::add(&object_type, "", fields),
        })
    }

    /// For each hour of a year, how far the setpoint is set back from its most demanding value.
    fn setback(&self) -> Option<Vec<f64>> {
        let setpoints = hourly(self.service.setpoint_schedule(self.zone.mode)?)?;
        let comfort =
            extremes(setpoints.iter().copied())?[usize::from(self.zone.mode == Mode::Heating)];
        Some(setpoints.iter().map(|it| (it - comfort).abs()).collect())
    }

    fn sized(&self) -> impl Iterator<Item = (Object<'a>, &SizedComponent)> {
        let mode = self.zone.mode;
        let sources = self.service.plants(mode).into_iter().flat_map(|it| it.supply.components());
        let objects = self.service.components(mode).into_iter().chain(sources).map(|it| it.object);
        let objects = objects.chain(self.service.air_loops.iter().map(|it| it.object));
        objects.filter_map(|object| Some((object, design::sizes_of(object, self.sizes)?)))
    }
}

fn no_equipment<'a>(miss: &Miss<'a, '_>) -> Option<Mend<'a>> {
    let mode = miss.zone.mode;
    let lacks = !miss.service.components(mode).iter().any(|it| mode.is_done_by(it));
    lacks.then(|| {
        Mend::start(
            format!("{} has no {} equipment.", miss.name(miss.service.zone), mode.word()),
            vec![],
        )
    })
}

fn off_while_occupied<'a>(miss: &Miss<'a, '_>) -> Option<Mend<'a>> {
    let (occupancy, setback) = (miss.service.occupancy(), miss.setback());
    let is_wanted =
        |hour: usize| occupancy[hour] && setback.as_ref().is_none_or(|it| it[hour] < 1.0);
    let parts = miss.service.components(miss.zone.mode).into_iter().filter(|it| {
        miss.zone.mode.is_done_by(it)
            || matches!(it.role, Role::Fan | Role::Terminal | Role::Unitary | Role::ZoneUnit)
    });
    let parts = parts.filter(|it| !it.object.is("Fan:ZoneExhaust")).map(|it| (it.object, it.role));
    let lists = miss
        .service
        .air_loops
        .iter()
        .filter_map(|air| air.object.target("availability_manager_list_name"));
    let managers =
        lists.flat_map(Object::targets).filter(|(_, it)| it.is("AvailabilityManager:Scheduled"));
    let mut mend = Mend { is_complete: true, ..Mend::default() };
    for (object, role) in parts.chain(managers.map(|(_, it)| (it, Role::Other))) {
        let field =
            if role == Role::Other { "schedule_name" } else { "availability_schedule_name" };
        let Some((schedule, year)) = object.target(field).and_then(|it| Some((it, hourly(it)?)))
        else {
            continue;
        };
        let off = (0..8760).filter(|hour| is_wanted(*hour) && year[*hour] <= 0.0).count();
        // A coil that rests for a season is no fault, and nor is a rare hour.
        let is_seasonal = matches!(role, Role::HeatingCoil | Role::CoolingCoil)
            && year.chunks(24 * 30).any(|month| month.iter().all(|it| *it > 0.0));
        if is_seasonal || (off as f64) < miss.zone.hours / 3.0 {
            continue;
        }
        let own = miss
            .run
            .models
            .origin(object)
            .filter(|it| it.position(field).is_some() && role != Role::Other);
        let always = |own: Object| match own.document.format() {
            Format::Osm => {
                own.document.named("Always On Discrete").next().map(|it| json!(name_of(it)))
            }
            _ => Some(Value::Null),
        };
        let call = own.and_then(|own| Some(ToolCall::update(own, json!({ field: always(own)? }))));
        mend.detail = format!(
            "{} is off for {off} occupied hours a year, by {}. Running it at all hours ends the misses, and costs energy.",
            miss.name(object),
            miss.name(schedule)
        );
        mend.is_complete &= call.is_some();
        mend.calls.extend(call);
        mend.objects.extend([miss.shown(object), miss.shown(schedule)]);
    }
    Some(mend).filter(|it| !it.objects.is_empty())
}

fn undersized<'a>(miss: &Miss<'a, '_>) -> Option<Mend<'a>> {
    let (mode, mut mend) = (miss.zone.mode, Mend { is_complete: true, ..Mend::default() });
    let plants = miss.service.plants(mode).into_iter();
    let sharing: Vec<_> = plants.flat_map(|it| design::sharing_the_load(it, miss.sizes)).collect();
    for (object, sizes) in miss.sized().filter(|(it, _)| !sharing.contains(&it.id)) {
        let mut stated = design::stated_sizes(sizes)
            .filter(|it| !it.description.to_lowercase().contains(mode.other().word()));
        if let Some(size) =
            stated.find(|it| it.needed.is_some_and(|needed| it.stated < needed * MIN_SIZE_RATIO))
        {
            let call = miss.run.models.origin(object).and_then(ToolCall::autosize);
            mend.detail = format!("{}: {}.", miss.name(object), size.words(System::Si));
            mend.is_complete &= call.is_some();
            mend.calls.extend(call);
            mend.objects.push(miss.shown(object));
        }
    }
    let field = format!("{}_sizing_factor", mode.word());
    if let Some(factor) = miss
        .model
        .first("Sizing:Parameters")
        .and_then(|it| it.number(&field))
        .filter(|it| *it < 1.0)
    {
        mend.detail = format!("The {} sizing factor is {factor}.", mode.word());
        mend.calls.extend(miss.set_unique(
            "Sizing:Parameters",
            json!({ field: if mode == Mode::Heating { 1.25 } else { 1.15 } }),
        ));
    }
    Some(mend).filter(|it| !it.detail.is_empty())
}

fn mild_design_days<'a>(miss: &Miss<'a, '_>) -> Option<Mend<'a>> {
    let is_sized_on_days = !miss.model.has_family("SizingPeriod:WeatherFile")
        && miss.sized().any(|(_, it)| {
            it.values.iter().any(|value| value.description.starts_with("Design Size"))
        });
    let [cold, hot] = miss.design_weather_c.filter(|_| is_sized_on_days)?;
    let is_heating = miss.zone.mode == Mode::Heating;
    let days = miss.model.of_type("SizingPeriod:DesignDay").filter_map(|day| {
        let (most, range) = (
            day.number("maximum_dry_bulb_temperature")?,
            day.number("daily_dry_bulb_temperature_range"),
        );
        Some((day, if is_heating { most - range.unwrap_or(0.0) } else { most }))
    });
    let (weather, sign) = if is_heating { (cold, -1.0) } else { (hot, 1.0) };
    let (day, degrees) = days.max_by(|a, b| (a.1 * sign).total_cmp(&(b.1 * sign)))?;
    let detail = format!(
        "The {} one reaches {degrees:.1} C, and the weather's own design temperature is {weather:.1} C.",
        if is_heating { "coldest" } else { "hottest" }
    );
    let calls = miss.run.weather_file.map(ToolCall::relocate).into_iter().collect();
    ((weather - degrees) * sign > MILD_K)
        .then(|| Mend::whole(detail, calls).about([miss.shown(day)]))
}

fn supply_setpoint<'a>(miss: &Miss<'a, '_>) -> Option<Mend<'a>> {
    let plants = miss.service.plants(miss.zone.mode).into_iter().filter_map(design::plant_supply);
    let mut all =
        plants.chain(miss.service.air_loops.iter().filter_map(|air| design::air_supply(air)));
    let supply = all.find(|it| {
        it.is_heating == (miss.zone.mode == Mode::Heating) && it.shortfall_k() > MAX_DRIFT_K
    })?;
    let schedule = supply.manager.target("schedule_name").and_then(|it| miss.run.models.origin(it));
    let own_constant = schedule.filter(|it| {
        Patterns("Schedule:Constant").has(*it) && crate::models::users_of(*it).count() == 1
    });
    let call = own_constant.and_then(|it| {
        ToolCall::set(
            it,
            [(it.position("hourly_value").or(it.position("value"))?, json!(supply.design_c))],
        )
    });
    let mend = Mend::whole(
        format!("{} {}.", miss.name(supply.owner), supply.words(System::Si)),
        call.into_iter().collect(),
    );
    Some(mend.about([miss.shown(supply.manager), miss.shown(supply.owner)]).about(schedule))
}

fn single_zone_control<'a>(miss: &Miss<'a, '_>) -> Option<Mend<'a>> {
    if miss.service.in_zone.iter().any(|it| miss.zone.mode.is_done_by(it)) {
        return None;
    }
    miss.service.air_loops.iter().find_map(|air| {
        let managers = air
            .supply
            .nodes()
            .into_iter()
            .flat_map(|it| &it.setpoints)
            .filter(|it| it.variable == "Temperature");
        let mut controls = managers
            .map(|it| it.manager)
            .chain(air.supply.components().into_iter().map(|it| it.object));
        let (control, leader) = controls.find_map(|it| {
            Some((
                it,
                it.target("control_zone_name")
                    .or(it.target("controlling_zone_or_thermostat_location"))?,
            ))
        })?;
        let detail = format!("{} follows {}.", miss.name(air.object), miss.name(leader));
        // If the leading zone misses about as much, the fault is the system's.
        let hours = |zone: Object| {
            let own = miss.all.iter().find(|it| it.zone.eq_ignore_ascii_case(&name_of(zone)));
            own.map_or(
                0.0,
                |it| if miss.zone.mode == Mode::Heating { it.heating } else { it.cooling },
            )
        };
        (hours(leader) < hours(miss.service.zone) / 2.0).then(|| {
            Mend::start(detail, vec![]).about([miss.shown(control), miss.shown(air.object)])
        })
    })
}

fn tight_tolerance<'a>(miss: &Miss<'a, '_>) -> Option<Mend<'a>> {
    let mean = miss
        .zone
        .mean_miss_k
        .filter(|it| *it <= USUAL_TOLERANCE_K && miss.tolerance_k < USUAL_TOLERANCE_K - 0.01)?;
    let fields = json!({
        "tolerance_for_time_heating_setpoint_not_met": USUAL_TOLERANCE_K,
        "tolerance_for_time_cooling_setpoint_not_met": USUAL_TOLERANCE_K,
    });
    let detail = format!("The mean miss is {mean} K, and the tolerance {} K.", miss.tolerance_k);
    Some(Mend::whole(
        detail,
        miss.set_unique("OutputControl:ReportingTolerances", fields).into_iter().collect(),
    ))
}

fn setback_recovery<'a>(miss: &Miss<'a, '_>) -> Option<Mend<'a>> {
    let (setback, occupancy) = (miss.setback()?, miss.service.occupancy());
    let is_recovering = |hour: &usize| {
        occupancy[*hour]
            && (1..=RECOVERY_HOURS).any(|ago| setback[hour - ago] - setback[*hour] >= SETBACK_K)
    };
    let recovering: Vec<_> = (RECOVERY_HOURS..8760).filter(is_recovering).collect();
    let schedule = miss.shown(miss.service.setpoint_schedule(miss.zone.mode)?);
    let mut detail = format!(
        "{} ends its setback within {RECOVERY_HOURS} hours of occupancy.",
        name_of(schedule)
    );
    if let Some(when) = miss.zone.when.as_ref().filter(|it| !it.by_hour.is_empty()) {
        // Daylight saving puts a series an hour before its schedule.
        let is_then = |of_day: u8| {
            recovering.iter().any(|hour| [hour % 24, (hour - 1) % 24].contains(&of_day.into()))
        };
        let share =
            when.by_hour.iter().filter(|(hour, _)| is_then(**hour)).map(|(_, it)| it).sum::<f64>()
                / miss.zone.hours;
        detail += &Some(format!(" {:.0} % of the misses fall in those hours.", share * 100.0))
            .filter(|_| share >= 0.5)?;
    }
    let call = ToolCall::new("get_schedule_details", json!({ "schedule_name": name_of(schedule) }));
    (recovering.len() as f64 >= miss.zone.hours / 2.0)
        .then(|| Mend::start(detail, vec![call]).about([schedule]))
}

fn stated_sizes<'a>(miss: &Miss<'a, '_>) -> Option<Mend<'a>> {
    let is_compared = |object: Object| {
        miss.sized().any(|(it, sizes)| {
            it.id == object.id && design::stated_sizes(sizes).any(|size| size.needed.is_some())
        })
    };
    let sources = miss
        .service
        .components(miss.zone.mode)
        .into_iter()
        .filter(|it| miss.zone.mode.is_done_by(it));
    let stated: Vec<_> = sources
        .map(|it| it.object)
        .filter(|it| ToolCall::autosize(*it).is_some() && !is_compared(*it))
        .collect();
    (!stated.is_empty()).then(|| Mend::default().about(stated.into_iter().map(|it| miss.shown(it))))
}

fn unexplained<'a>(_: &Miss<'a, '_>) -> Option<Mend<'a>> {
    let variables = [
        "Zone Mean Air Temperature",
        "Zone Air System Sensible Heating Rate",
        "Zone Air System Sensible Cooling Rate",
    ];
    Some(Mend::start(
        "",
        variables
            .map(|it| ToolCall::new("add_output_variable", json!({ "variable_name": it })))
            .into(),
    ))
}
