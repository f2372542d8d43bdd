//! Storage water heaters, sized for their peak hour and as efficient as the code requires.

use bem_document::units::{BTU_PER_HOUR, DEGREE_F, GALLON};
use bem_document::{ObjectId, Rejected, reject, rounded};
use bem_hvac::equipment::Heating;
use bem_hvac::fields;
use bem_hvac::topology::{Builder, Unit};
use bem_standards::{Code, Row};

const JOULES_PER_M3_K: f64 = 4.18e6;
/// Mains water in a cold winter.
pub(super) const COLDEST_MAINS_C: f64 = 4.0;
pub(super) const ROOM_C: f64 = 21.0;
/// Of a burner whose rating does not state one.
const RECOVERY_EFFICIENCY: f64 = 0.8;

pub(super) struct Duty {
    pub fuel: Heating,
    pub from_c: f64,
    pub to_c: f64,
    /// In the busiest hour.
    pub peak_m3_s: f64,
    /// What the pipes lose.
    pub piping_w: f64,
    /// How many heaters the one object stands for.
    pub count: f64,
}

/// All the heaters together.
pub(super) struct Heater {
    pub volume_m3: f64,
    pub output_w: f64,
    pub efficiency: f64,
    standby_w_k: f64,
}

impl Duty {
    /// It can heat the peak hour's draw as it is drawn, and stores as much again. Where a
    /// household's heater will do, that is taken.
    pub fn heater(&self, code: Code) -> Result<Heater, Rejected> {
        let needed_w = self.peak_m3_s * JOULES_PER_M3_K * (self.to_c - self.from_c) + self.piping_w;
        let is_burnt = self.fuel.is_burnt();
        let (household_btuh, least_commercial_btuh, efficiency) = match is_burnt {
            true => (40_000.0, 110_000.0, RECOVERY_EFFICIENCY),
            false => (15_350.0, 41_000.0, 1.0),
        };
        let input_btuh = needed_w / self.count / efficiency / BTU_PER_HOUR;
        let gallons = (self.peak_m3_s * 3600.0 / self.count / GALLON).max(40.0);
        let is_small = input_btuh <= household_btuh && gallons <= 55.0;
        let input_btuh =
            input_btuh.max(if is_small { household_btuh } else { least_commercial_btuh });
        let (efficiency, loss_btuh_f) = rating(code, is_burnt, input_btuh, gallons)?;
        Ok(Heater {
            volume_m3: gallons * GALLON * self.count,
            output_w: input_btuh * BTU_PER_HOUR * efficiency * self.count,
            efficiency,
            standby_w_k: loss_btuh_f * BTU_PER_HOUR / DEGREE_F * self.count,
        })
    }

    /// The pipes' loss is added to the tank's, so that it is made up at the heater's efficiency.
    pub fn make(&self, b: &mut Builder, name: &str, heater: &Heater) -> Result<ObjectId, Rejected> {
        let loss = rounded(heater.standby_w_k + self.piping_w / (self.to_c - ROOM_C), 3);
        let own = fields! {
            tank_volume: rounded(heater.volume_m3, 4),
            setpoint_temperature_schedule_name: temperature(b, self.to_c)?,
            deadband_temperature_difference: 2.0,
            maximum_temperature_limit: 90.0,
            heater_maximum_capacity: heater.output_w.round(),
            heater_fuel_type: match self.fuel {
                Heating::District => "DistrictHeatingWater",
                fuel => fuel.name(),
            },
            heater_thermal_efficiency: rounded(heater.efficiency, 4),
            ambient_temperature_indicator: "Schedule",
            ambient_temperature_schedule_name: temperature(b, ROOM_C)?,
            off_cycle_loss_coefficient_to_ambient_temperature: loss,
            on_cycle_loss_coefficient_to_ambient_temperature: loss,
        };
        b.make("WaterHeater:Mixed", name, own)
    }
}

pub(super) fn temperature(b: &mut Builder, celsius: f64) -> Result<ObjectId, Rejected> {
    b.constant(&format!("Setpoint {celsius} C"), Unit::Temperature, celsius)
}

/// The burner's efficiency, and the tank's loss in Btu/h for each F, from Table 7.8.
fn rating(code: Code, is_burnt: bool, input: f64, gallons: f64) -> Result<(f64, f64), Rejected> {
    let table = code
        .standards
        .code(code.template.for_designs())
        .table("hvac_minimum_requirements_water_heaters")?;
    let fits = |row: &Row| {
        let within = |what: &str, value: f64| {
            row.number(&format!("minimum_{what}")).is_none_or(|least| value >= least)
                && row.number(&format!("maximum_{what}")).is_none_or(|most| value <= most)
        };
        row.text("equipment_type") == "Storage Water Heaters"
            && row.text("fuel_type") == if is_burnt { "NaturalGas" } else { "Electricity" }
            && row.allows("draw_profile", "medium")
            // The table's open end is a large number.
            && within("capacity", input.min(1e7))
            && within("storage", gallons)
    };
    let Some(row) = table.rows().rfind(fits) else {
        reject!("{} rates no water heater of {input:.0} Btu/h and {gallons:.0} gal.", code.template)
    };
    let term = |column| row.number(column).unwrap_or(0.0);
    let burner = row.number("thermal_efficiency").unwrap_or(if is_burnt {
        RECOVERY_EFFICIENCY
    } else {
        1.0
    });
    // An energy factor is a day's useful heat over its fuel, at the test's draw and temperatures.
    let from_factor = |factor: f64, drawn_btu: f64, above_room_f: f64| {
        (1.0 / factor - 1.0 / burner) / (above_room_f * (24.0 / drawn_btu - 1.0 / (burner * input)))
    };
    if let Some(base) = row.number("energy_factor_base") {
        let factor = base - term("energy_factor_volume_derate") * gallons;
        return Ok((burner, from_factor(factor, 41_094.0, 67.5)));
    }
    if let Some(base) = row.number("uniform_energy_factor_base") {
        let factor = base - term("uniform_energy_factor_volume_allowance") * gallons;
        return Ok((burner, from_factor(factor, 30_585.0, 57.5)));
    }
    // Standby loss is rated with the water 70 F above the room, at 8.25 Btu per gallon and F.
    let percent_an_hour = term("hourly_loss_base") + term("hourly_loss_volume_allowance") / gallons;
    let standby_btuh = term("standby_loss_base")
        + row.number("standby_loss_capacity_allowance").map_or(0.0, |divisor| input / divisor)
        + term("standby_loss_square_root_volume_allowance") * gallons.sqrt()
        + percent_an_hour / 100.0 * gallons * 8.25 * 70.0;
    let lost_btuh = standby_btuh * burner;
    // The rated efficiency includes the jacket's loss, which the engine counts apart.
    Ok(((burner + lost_btuh / input).min(1.0), lost_btuh / 70.0))
}
