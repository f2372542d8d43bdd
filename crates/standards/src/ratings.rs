//! Minimum efficiencies, turned from their rating tests into what the engine takes.

use bem_document::units::{BTU_PER_HOUR, GPM, HORSEPOWER, TON};
use bem_document::{Rejected, reject, rounded};

use crate::{Code, Row};

/// What a boiler or a furnace loses through its jacket, which its combustion efficiency leaves out.
const JACKET_LOSS: f64 = 0.007;
/// The equations that take the fan out of a rating hold up to this many Btu/h.
const LARGEST_RATED: f64 = 760_000.0;
/// The same unit's SEER and HSPF over its SEER2 and HSPF2, by the standard's pairs of minimums.
const SEER_PER_SEER2: f64 = 14.0 / 13.4;
const HSPF_PER_HSPF2: f64 = 8.0 / 6.7;

#[derive(Clone, Debug, PartialEq)]
pub struct Rating {
    /// A COP without the supply fan, or a thermal efficiency.
    pub value: f64,
    /// As the standard has it, such as `11.2 EER`.
    pub stated: String,
    pub source: String,
}

/// Packaged equipment, all air-cooled but the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dx {
    AirConditioner,
    /// Or with no heat.
    AirConditionerWithElectricHeat,
    HeatPump,
    Ptac,
    Pthp,
    /// A water-to-air heat pump on a building's loop.
    WaterSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Burner {
    /// Natural gas or propane.
    Gas,
    Oil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Chiller {
    AirCooled,
    /// Water-cooled, of positive displacement.
    Screw,
    Centrifugal,
}

/// A value and how the standard states it, if the row has one.
type Reading = Option<(f64, String)>;

fn stated(row: Row, column: &str, unit: &str, convert: impl Fn(f64) -> f64) -> Reading {
    let value = row.number(&format!("minimum_{column}"))?;
    Some((convert(value), format!("{value} {unit}")))
}

/// A packaged terminal unit's rating falls with its capacity, between 7 and 15 kBtu/h.
fn sloped(row: Row, stem: &str, unit: &str, btuh: f64, convert: impl Fn(f64) -> f64) -> Reading {
    let [base, slope] = [1, 2].map(|number| row.number(&format!("{stem}_coefficient_{number}")));
    let value = base? - slope? * btuh.clamp(7000.0, 15_000.0) / 1000.0;
    Some((convert(value), format!("{value:.2} {unit}")))
}

/// By the equations of Section 11.5.2(c).
fn cooling_without_fan(row: Row, btuh: f64) -> Reading {
    let of_eer = |eer: f64| 7.84e-8 * eer * btuh.min(LARGEST_RATED) + 0.338 * eer;
    let of_seer = |seer: f64| -0.0076 * seer * seer + 0.3796 * seer;
    stated(row, "coefficient_of_performance_no_fan_cooling", "COPnf", |cop| cop)
        .or_else(|| stated(row, "seasonal_energy_efficiency_ratio", "SEER", of_seer))
        .or_else(|| {
            let of_seer2 = |seer2| of_seer(seer2 * SEER_PER_SEER2);
            stated(row, "seasonal_energy_efficiency_ratio_2", "SEER2", of_seer2)
        })
        .or_else(|| stated(row, "energy_efficiency_ratio", "EER", of_eer))
        .or_else(|| sloped(row, "ptac_eer", "EER", btuh, of_eer))
        .or_else(|| sloped(row, "pthp_eer", "EER", btuh, of_eer))
}

fn heating_without_fan(row: Row, btuh: f64) -> Reading {
    let of_cop = |cop: f64| 1.48e-7 * cop * btuh.min(LARGEST_RATED) + 1.062 * cop;
    let of_hspf = |hspf: f64| -0.0296 * hspf * hspf + 0.7134 * hspf;
    stated(row, "coefficient_of_performance_no_fan_heating", "COPnf", |cop| cop)
        .or_else(|| stated(row, "heating_seasonal_performance_factor", "HSPF", of_hspf))
        .or_else(|| {
            let of_hspf2 = |hspf2| of_hspf(hspf2 * HSPF_PER_HSPF2);
            stated(row, "heating_seasonal_performance_factor_2", "HSPF2", of_hspf2)
        })
        .or_else(|| stated(row, "coefficient_of_performance_heating", "COP", of_cop))
        .or_else(|| sloped(row, "pthp_cop", "COP", btuh, of_cop))
}

fn thermal(row: Row) -> Reading {
    stated(row, "thermal_efficiency", "Et", |share| share)
        .or_else(|| stated(row, "annual_fuel_utilization_efficiency", "AFUE", |share| share))
        .or_else(|| stated(row, "combustion_efficiency", "Ec", |share| share - JACKET_LOSS))
}

impl Dx {
    /// New equipment in one package, as is sold for commercial buildings.
    fn is(self, row: Row) -> bool {
        let equipment = match self {
            Self::AirConditioner | Self::AirConditionerWithElectricHeat => "Air Conditioners",
            Self::HeatPump => "Heat Pumps",
            Self::Ptac => "PTAC",
            Self::Pthp => "PTHP",
            Self::WaterSource => {
                return row.text("cooling_type") == "WaterSource"
                    && row.allows("configuration", "Water to Air");
            }
        };
        let heat =
            if self == Self::AirConditioner { "All Other" } else { "Electric Resistance or None" };
        row.text("equipment_type") == equipment
            && row.allows("cooling_type", "AirCooled")
            && row.allows("heating_type", heat)
            && row.allows("subcategory", "Single Package")
            && row.allows("region", "National")
            && ["", "Standard Size", "New Construction"].contains(&row.text("application"))
    }
}

impl Burner {
    fn is(self, row: Row) -> bool {
        row.text("fuel_type") == if self == Self::Gas { "NaturalGas" } else { "Oil" }
    }
}

impl Code<'_> {
    /// Of the rows that fit, the one for this size. Sizes past the table's end take its last class.
    /// Where a minimum rises on a date, it is the one in force before the next edition came out.
    fn rating(
        self,
        table: &str,
        size: f64,
        fits: impl Fn(Row) -> bool,
        read: impl Fn(Row) -> Reading,
    ) -> Result<Rating, Rejected> {
        let all = self.table(&format!("hvac_minimum_requirements_{table}"))?;
        let since = |row: Row| row.text("start_date").rsplit('/').next()?.parse::<u16>().ok();
        let least = |row: Row| row.number("minimum_capacity").unwrap_or(0.0);
        let rows = all.rows().filter(|row| fits(*row) && least(*row) <= size.max(0.0));
        let is_in_force = |row: Row| since(row) <= Some(self.template.year() + 2);
        let rated = rows.filter_map(|row| Some((row, read(row)?)));
        // Of equals the first, which is the usual kind.
        let best =
            rated.rev().max_by_key(|(row, _)| (least(*row) as u64, is_in_force(*row), since(*row)));
        match best {
            Some((row, (value, stated))) => {
                Ok(Rating { value: rounded(value, 4), stated, source: row.source() })
            }
            None => reject!(
                "{} has no minimum for this equipment among its {}.",
                self.template,
                table.replace('_', " ")
            ),
        }
    }

    pub fn dx_cooling(self, kind: Dx, capacity_w: f64) -> Result<Rating, Rejected> {
        let is_heat_pump = matches!(kind, Dx::HeatPump | Dx::Pthp | Dx::WaterSource);
        let table = if is_heat_pump { "heat_pumps_cooling" } else { "unitary_air_conditioners" };
        let btuh = capacity_w / BTU_PER_HOUR;
        self.rating(table, btuh, |row| kind.is(row), |row| cooling_without_fan(row, btuh))
    }

    /// At 8.3 C outdoors. The standard classes a heat pump by its cooling capacity.
    pub fn dx_heating(self, kind: Dx, cooling_capacity_w: f64) -> Result<Rating, Rejected> {
        let btuh = cooling_capacity_w / BTU_PER_HOUR;
        let fits = |row: Row| kind.is(row) && !row.text("rating_condition").starts_with("17F");
        self.rating("heat_pumps_heating", btuh, fits, |row| heating_without_fan(row, btuh))
    }

    pub fn vrf_cooling(self, has_heat_recovery: bool, capacity_w: f64) -> Result<Rating, Rejected> {
        let btuh = capacity_w / BTU_PER_HOUR;
        let fits = |row: Row| {
            let is_for_all = row.text("heating_type") == "Any";
            row.text("equipment_type") == "AirCooledCoolingMode"
                && (is_for_all || row.text("subcategory").contains("recovery") == has_heat_recovery)
        };
        let read = |row: Row| cooling_without_fan(row, btuh);
        self.rating("variable_refrigerant_flow_systems", btuh, fits, read)
    }

    pub fn vrf_heating(self, cooling_capacity_w: f64) -> Result<Rating, Rejected> {
        let btuh = cooling_capacity_w / BTU_PER_HOUR;
        let fits = |row: Row| {
            row.text("equipment_type") == "AirCooledHeatingMode"
                && !row.text("subcategory").contains("17F")
        };
        let read = |row: Row| heating_without_fan(row, btuh);
        self.rating("variable_refrigerant_flow_systems", btuh, fits, read)
    }

    /// For hot water.
    pub fn boiler(self, burner: Burner, capacity_w: f64) -> Result<Rating, Rejected> {
        let fits = |row: Row| burner.is(row) && row.text("fluid_type") == "Hot Water";
        self.rating("boilers", input_btuh(capacity_w), fits, thermal)
    }

    /// In a unit that stands outdoors.
    pub fn furnace(self, burner: Burner, capacity_w: f64) -> Result<Rating, Rejected> {
        let fits = |row: Row| {
            burner.is(row)
                && row.text("equipment_type") == "Warm Air Furnace"
                && row.allows("subtype", "Weatherized")
        };
        self.rating("furnaces", input_btuh(capacity_w), fits, thermal)
    }

    /// It hangs in the room, and so loses nothing through its jacket.
    pub fn unit_heater(self, burner: Burner) -> Result<Rating, Rejected> {
        let fits = |row: Row| burner.is(row) && row.text("equipment_type").contains("Unit Heater");
        let read = |row: Row| stated(row, "combustion_efficiency", "Ec", |share| share);
        self.rating("furnaces", 0.0, fits, read)
    }

    /// At full load, by Path A.
    pub fn chiller(self, kind: Chiller, capacity_w: f64) -> Result<Rating, Rejected> {
        let (cooling, compressor) = match kind {
            Chiller::AirCooled => ("AirCooled", ""),
            Chiller::Screw => ("WaterCooled", "Rotary Screw"),
            Chiller::Centrifugal => ("WaterCooled", "Centrifugal"),
        };
        let fits = |row: Row| {
            row.text("cooling_type") == cooling
                && row.allows("compressor_type", compressor)
                && row.allows("condenser_type", "WithCondenser")
                && row.allows("compliance_path", "Path A")
                && row.text("absorption_type").is_empty()
        };
        let read = |row: Row| {
            stated(row, "coefficient_of_performance", "COP", |cop| cop)
                .or_else(|| stated(row, "energy_efficiency_ratio", "EER", |eer| eer * BTU_PER_HOUR))
                .or_else(|| stated(row, "kilowatts_per_tons", "kW/ton", |kw| TON / 1000.0 / kw))
        };
        self.rating("chillers", capacity_w / TON, fits, read)
    }

    /// Of the next larger enclosed motor at 1800 rpm.
    pub fn motor(self, shaft_w: f64) -> Result<Rating, Rejected> {
        let fits = |row: Row| row.allows("type", "Enclosed") && row.allows("number_of_poles", "4");
        let read = |row: Row| {
            let share = row.number("nominal_full_load_efficiency")?;
            Some((share, format!("{share} at {} hp", row.text("maximum_capacity"))))
        };
        self.rating("motors", shaft_w / HORSEPOWER, fits, read)
    }

    /// Of an open tower with an axial fan. The value is the fan's W for each m3/s of water.
    pub fn tower(self) -> Result<Rating, Rejected> {
        let fits = |row: Row| {
            row.text("equipment_type") == "Open Cooling Tower"
                && row.text("fan_type") == "Propeller or Axial"
        };
        let read =
            |row: Row| stated(row, "performance_gpm_per_hp", "gpm/hp", |it| HORSEPOWER / GPM / it);
        self.rating("heat_rejection", 0.0, fits, read)
    }
}

/// Burners are classed by their input, which is their output over an efficiency near 0.8.
fn input_btuh(output_w: f64) -> f64 {
    output_w / 0.8 / BTU_PER_HOUR
}
