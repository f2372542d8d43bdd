//! What heats and cools a plant's water.

use bem_document::{ObjectId, Rejected, reject};
use bem_standards::Burner;

use super::{Chiller, Code, Heating, Made, TowerDesign, standard_curve};
use crate::fields;
use crate::topology::{Builder, Unit, Value};

const CHILLER_CURVES: [&str; 3] = [
    "cooling_capacity_function_of_temperature_curve_name",
    "electric_input_to_cooling_output_ratio_function_of_temperature_curve_name",
    "electric_input_to_cooling_output_ratio_function_of_part_load_ratio_curve_name",
];

pub fn boiler(b: &mut Builder, code: Code, name: &str, fuel: Heating, capacity_w: f64) -> Made {
    let (efficiency, part_load) = match fuel {
        Heating::District => reject!("A boiler takes NaturalGas, Propane or Electricity."),
        Heating::Electricity => (1.0, None),
        Heating::NaturalGas | Heating::Propane => (
            code.boiler(Burner::Gas, capacity_w)?.value,
            Some(standard_curve(b, code, "Boiler with No Minimum Turndown")?),
        ),
    };
    b.make(
        "Boiler:HotWater",
        name,
        fields! {
            fuel_type: fuel.name(),
            nominal_thermal_efficiency: efficiency,
            efficiency_curve_temperature_evaluation_variable: "LeavingBoiler",
            normalized_boiler_efficiency_curve_name: part_load,
        },
    )
}

/// One that is not air-cooled must go on a condenser loop too.
pub fn chiller(b: &mut Builder, code: Code, name: &str, kind: Chiller, capacity_w: f64) -> Made {
    let is_air_cooled = kind == Chiller::AirCooled;
    let mut all = chiller_performance(b, code, kind, capacity_w)?;
    all.extend_from_slice(fields! {
        reference_leaving_chilled_water_temperature: 6.67,
        reference_entering_condenser_fluid_temperature: if is_air_cooled { 35.0 } else { 29.44 },
        minimum_part_load_ratio: 0.15,
        minimum_unloading_ratio: 0.15,
        condenser_type: if is_air_cooled { "AirCooled" } else { "WaterCooled" },
        design_heat_recovery_water_flow_rate: 0.0,
        condenser_heat_recovery_relative_capacity_fraction: 1.0,
        condenser_flow_control: "ConstantFlow",
        condenser_minimum_flow_fraction: 0.2,
        thermosiphon_minimum_temperature_difference: 0.0,
    });
    b.make("Chiller:Electric:EIR", name, &all)
}

fn chiller_performance(
    b: &mut Builder,
    code: Code,
    kind: Chiller,
    capacity_w: f64,
) -> Result<Vec<(&'static str, Value)>, Rejected> {
    let mut all = vec![("reference_cop", code.chiller(kind, capacity_w)?.value.into())];
    for (field, curve) in CHILLER_CURVES.into_iter().zip(code.chiller_curves(kind, capacity_w)?) {
        all.push((field, b.curve(curve.form, &curve.name, &curve.values)?.into()));
    }
    Ok(all)
}

/// Gives a chiller the efficiency and the curves of another kind or size.
pub(crate) fn reselect_chiller(
    b: &mut Builder,
    code: Code,
    id: ObjectId,
    kind: Chiller,
    capacity_w: f64,
) -> Result<(), Rejected> {
    let former = CHILLER_CURVES.map(|field| Some(b.object(id).target(field)?.id));
    let performance = chiller_performance(b, code, kind, capacity_w)?;
    b.set(id, &performance)?;
    let unused = former.into_iter().flatten().filter(|it| b.model.referrers(*it).is_empty());
    b.delete(&unused.collect::<Vec<_>>()).map(drop)
}

pub fn single_speed_tower(b: &mut Builder, name: &str) -> Made {
    b.make(
        "CoolingTower:SingleSpeed",
        name,
        fields! {
            performance_input_method: "UFactorTimesAreaAndDesignWaterFlowRate",
            air_flow_rate_in_free_convection_regime: "Autosize",
            u_factor_times_area_value_at_free_convection_air_flow_rate: "Autosize",
            free_convection_air_flow_rate_sizing_factor: 0.1,
            free_convection_u_factor_times_area_value_sizing_factor: 0.1,
            heat_rejection_capacity_and_nominal_capacity_sizing_ratio: 1.25,
            free_convection_nominal_capacity_sizing_factor: 0.1,
            design_inlet_air_dry_bulb_temperature: 35.0,
            design_inlet_air_wet_bulb_temperature: 25.6,
            end_use_subcategory: "General",
        },
    )
}

/// Designed for the model's climate.
pub fn variable_speed_tower(b: &mut Builder, name: &str) -> Made {
    // Of the two correlations, York's holds for freezing air too.
    let id = b.make(
        "CoolingTower:VariableSpeed",
        name,
        fields! {
            model_type: "YorkCalc",
            minimum_air_flow_rate_ratio: 0.2,
            fraction_of_tower_capacity_in_free_convection_regime: 0.125,
            drift_loss_percent: 0.008,
            blowdown_concentration_ratio: 3.0,
            sizing_factor: 1.0,
            end_use_subcategory: "General",
        },
    )?;
    TowerDesign::of(b.model).apply(b, id).map(|()| id)
}

pub fn district_heating(b: &mut Builder, name: &str) -> Made {
    district(b, "DistrictHeating:Water", name)
}

pub fn district_cooling(b: &mut Builder, name: &str) -> Made {
    district(b, "DistrictCooling", name)
}

fn district(b: &mut Builder, kind: &str, name: &str) -> Made {
    let whole = b.constant("Always On Continuous", Unit::Fraction, 1.0)?;
    b.make(kind, name, fields! { capacity_fraction_schedule: whole })
}
