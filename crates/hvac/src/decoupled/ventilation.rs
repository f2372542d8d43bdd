//! A dedicated outdoor air system: it brings all the outdoor air, and dries it.

use bem_document::{ObjectId, Rejected, rounded};

use super::{System, Zone, total};
use crate::equipment::{
    Code, Dx, FanPower, Heater, Occupancy, Served, constant_fan, recover_energy, two_speed_dx_coil,
    uncontrolled_terminal, water_cooling_coil,
};
use crate::fields;
use crate::layout::sizing_of;
use crate::topology::{AirLoop, Builder, PlantLoop};

pub const USUAL_EFFECTIVENESS: f64 = 0.75;
/// A wheel's latent effectiveness, as a share of its sensible one.
const LATENT_SHARE: f64 = 0.9;
/// Cold air does some of the zones' cooling, and is not reheated (90.1 section 6.5.2.6).
pub const COLD_C: f64 = 12.8;
const TEMPERED_C: f64 = 18.3;
/// The outdoor temperatures between which the supply goes from tempered to cold. Air that is cooler
/// than the upper one is dry enough as it comes.
const RESET_C: [f64; 2] = [0.0, 15.6];
/// Nearly saturated air, ahead of the fan that warms it to [`COLD_C`].
const DRY_HUMIDITY_RATIO: f64 = 0.0075;
/// What ASHRAE 62.1 asks for an office, in m3/s for each person and each m2.
const OFFICE_RATES: [f64; 2] = [0.0025, 0.0003];

pub struct Ventilator<'a> {
    pub name: &'a str,
    /// The wheel's sensible effectiveness.
    pub recovery: Option<f64>,
    /// Without it, the cooling coil is DX.
    pub chilled_water: Option<PlantLoop>,
    pub heater: Heater,
    /// Four-pipe beams choose their own flow, and return air makes up what is not ventilation. On
    /// a loop that is sized for ventilation, the engine would size them for a part of the load.
    pub recirculates: bool,
}

impl Ventilator<'_> {
    /// The loop, sized for these zones but not yet connected to them.
    pub(super) fn build(
        &self,
        b: &mut Builder,
        code: Code,
        zones: &[&Zone],
        system: &mut System,
    ) -> Result<AirLoop, Rejected> {
        let ids: Vec<_> = zones.iter().map(|it| it.id).collect();
        let occupied = Occupancy::new(b.model).schedule(b, &ids)?;
        self.build_for(b, code, &total(zones.iter().copied()), occupied, system)
    }

    /// The same for what it serves, and the hours in which it runs.
    pub fn build_for(
        &self,
        b: &mut Builder,
        code: Code,
        served: &Served,
        occupied: ObjectId,
        system: &mut System,
    ) -> Result<AirLoop, Rejected> {
        let name = self.name;
        let air = b.air_loop(&format!("{name} DOAS Loop"))?;
        b.set(air.id, fields! { availability_schedule: occupied })?;
        size(b, &air, self.recirculates)?;
        let outdoor = b.outdoor_air(&air)?;
        b.set(
            outdoor.controller,
            fields! {
                minimum_outdoor_air_flow_rate: "Autosize",
                economizer_control_type: "NoEconomizer",
                minimum_outdoor_air_schedule_name: occupied,
                minimum_fraction_of_outdoor_air_schedule_name: (!self.recirculates).then_some(occupied),
            },
        )?;
        b.set(outdoor.ventilation, fields! { availability_schedule: occupied })?;
        if let Some(sensible) = self.recovery {
            let (name, latent) = (format!("{name} ERV"), rounded(sensible * LATENT_SHARE, 3));
            system.energy_recovery = Some(recover_energy(b, &outdoor, &name, sensible, latent)?);
            system.assumptions.push(format!(
                "An enthalpy wheel recovers {sensible} of the sensible and {latent} of the latent \
                 heat, and slows so as not to overheat the air. The coils are sized without it."
            ));
        }

        // What it takes to bring a m3/s from design weather to the supply condition, roughly.
        let capacity_w = 40_000.0 * served.outdoor_air_m3s;
        let coil = format!("{name} DOAS Cooling Coil");
        let cooling = match &self.chilled_water {
            Some(_) => water_cooling_coil(b, &coil)?,
            None => {
                two_speed_dx_coil(b, code, &coil, Dx::AirConditionerWithElectricHeat, capacity_w)?
            }
        };
        self.chilled_water.map(|plant| b.demand_branch(&plant, cooling)).transpose()?;
        let heating =
            self.heater.coil(b, code, &format!("{name} DOAS Heating Coil"), capacity_w)?;
        let power = fan_power(code, self.recovery, served.outdoor_air_m3s)?;
        let fan = constant_fan(b, &format!("{name} DOAS Fan"), power)?;
        [cooling, heating, fan].into_iter().try_for_each(|it| b.supply(&air, it).map(drop))?;

        let [winter, summer] = RESET_C;
        let reset = fields! {
            outdoor_low_temperature: winter,
            setpoint_at_outdoor_low_temperature: TEMPERED_C,
            outdoor_high_temperature: summer,
            setpoint_at_outdoor_high_temperature: COLD_C,
        };
        let manager = format!("{name} DOAS Setpoint Manager");
        b.setpoint_manager("OutdoorAirReset", &manager, air.supply_outlet, reset)?;
        system.air_loop = Some(air.id);
        system.assumptions.push(format!(
            "The DOAS is sized for the spaces' {:.3} m3/s of outdoor air, and brings it while \
             anyone is in, for {:.2} W/cfm. It dries the air by cooling it to {COLD_C} C, reset up \
             to {TEMPERED_C} C as the outdoors falls from {summer} to {winter} C. The zones' \
             equipment is sized for the load that this air leaves.",
            served.outdoor_air_m3s,
            power.w_per_cfm(),
        ));
        Ok(air)
    }
}

/// The limit of 90.1 Table 6.5.3.1-1, with its allowance for a wheel in each of two air streams.
fn fan_power(code: Code, recovery: Option<f64>, flow_m3s: f64) -> Result<FanPower, Rejected> {
    /// Inches of water times cfm, for each brake horsepower.
    const PRESSURE_FLOW_PER_BHP: f64 = 4131.0;
    let inches = recovery.map_or(0.0, |ratio| 2.0 * (2.2 * ratio - 0.5).max(0.0));
    let bhp_per_cfm = FanPower::CONSTANT_VOLUME_BHP_PER_CFM + inches / PRESSURE_FLOW_PER_BHP;
    FanPower::of_shaft(code, bhp_per_cfm, flow_m3s)
}

fn size(b: &mut Builder, air: &AirLoop, recirculates: bool) -> Result<(), Rejected> {
    b.set(
        air.sizing,
        fields! {
            type_of_load_to_size_on: if recirculates { "Sensible" } else { "VentilationRequirement" },
            // Otherwise the coils are sized for the weather at each zone's own peak, such as dawn.
            sizing_option: "Coincident",
            central_heating_maximum_system_air_flow_ratio: 1.0,
            central_cooling_design_supply_air_temperature: COLD_C,
            central_cooling_design_supply_air_humidity_ratio: DRY_HUMIDITY_RATIO,
            central_heating_design_supply_air_temperature: TEMPERED_C,
            "100_outdoor_air_in_cooling": !recirculates,
            "100_outdoor_air_in_heating": !recirculates,
        },
    )
}

/// Lets the air straight into a zone, whose own equipment is then sized for what that leaves.
pub fn supply(b: &mut Builder, air: &AirLoop, name: &str, zone: ObjectId) -> Result<(), Rejected> {
    let terminal = uncontrolled_terminal(b, &format!("{name} DOAS Terminal - {}", b.name(zone)))?;
    b.zone_branch(air, zone, terminal)?;
    let Some(sizing) = sizing_of(b.object(zone)).map(|it| it.id) else { return Ok(()) };
    b.set(
        sizing,
        fields! {
            account_for_dedicated_outdoor_air_system: true,
            dedicated_outdoor_air_system_control_strategy: "ColdSupplyAir",
            dedicated_outdoor_air_low_setpoint_temperature_for_design: COLD_C,
            dedicated_outdoor_air_high_setpoint_temperature_for_design: TEMPERED_C,
        },
    )
}

/// For zones that ask for no outdoor air, and so would leave a loop with nothing to be sized for.
/// Returns the assumption.
pub fn assume_offices(b: &mut Builder, zones: &[ObjectId]) -> Result<String, Rejected> {
    let [per_person, per_area] = OFFICE_RATES;
    let rates = fields! {
        outdoor_air_flow_per_person: per_person,
        outdoor_air_flow_per_floor_area: per_area,
    };
    let asked = b.make("DesignSpecification:OutdoorAir", "Office Outdoor Air", rates)?;
    let spaces =
        zones.iter().flat_map(|it| b.object(*it).pointed_at_by("OS:Space", "thermal_zone_name"));
    for space in spaces.map(|it| it.id).collect::<Vec<_>>() {
        b.set(space, fields! { design_specification_outdoor_air_object_name: asked })?;
    }
    Ok(format!(
        "No space asked for outdoor air, so all now have {}: ASHRAE 62.1's {per_person} m3/s a \
         person and {per_area} m3/s a m2. Change it if they are not offices.",
        b.object(asked)
    ))
}
