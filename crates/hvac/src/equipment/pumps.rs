//! Pumps and pipes. A pump's power is given in W/gpm, as the standard gives it.

use bem_document::units::GPM;
use bem_document::{ObjectId, Rejected, rounded};

use super::Made;
use crate::fields;
use crate::topology::{Builder, Fields};

const MOTOR_EFFICIENCY: f64 = 0.9;
/// The engine's own impeller efficiency is 0.78.
const SHAFT_POWER_PER_FLOW_AND_HEAD: f64 = 1.282_051_282;
/// The least flow of a variable pump (G3.1.3.5, G3.1.3.10).
pub(crate) const TURNDOWN: f64 = 0.25;

/// How a pump's power falls with its flow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drive {
    VariableSpeed,
    /// Valves throttle it.
    RidesCurve,
}

impl Drive {
    /// The curves are those of PNNL's reference manual for Appendix G.
    pub fn apply(self, b: &mut Builder, pump: ObjectId) -> Result<(), Rejected> {
        let [linear, square, cube] = match self {
            Self::VariableSpeed => [0.5726, -0.301, 0.7347],
            Self::RidesCurve => [3.2485, -4.7443, 2.5294],
        };
        b.set(
            pump,
            fields! {
                coefficient_1_of_the_part_load_performance_curve: 0.0,
                coefficient_2_of_the_part_load_performance_curve: linear,
                coefficient_3_of_the_part_load_performance_curve: square,
                coefficient_4_of_the_part_load_performance_curve: cube,
            },
        )
    }
}

/// Its power follows from its head, so that a caller who changes that gets what they expect.
fn pump(b: &mut Builder, kind: &str, name: &str, w_per_gpm: f64, own: Fields) -> Made {
    let head = w_per_gpm / GPM * MOTOR_EFFICIENCY / SHAFT_POWER_PER_FLOW_AND_HEAD;
    let all: Fields = fields! {
        rated_pump_head: head.round(),
        motor_efficiency: MOTOR_EFFICIENCY,
        fraction_of_motor_inefficiencies_to_fluid_stream: 0.0,
        pump_control_type: "Intermittent",
        skin_loss_radiative_fraction: 0.0,
        design_power_sizing_method: "PowerPerFlowPerPressure",
        design_electric_power_per_unit_flow_rate: rounded(w_per_gpm / GPM, 1),
        design_shaft_power_per_unit_flow_rate_per_unit_head: SHAFT_POWER_PER_FLOW_AND_HEAD,
        end_use_subcategory: "General",
    };
    b.make(kind, name, &[all, own].concat())
}

pub fn variable_pump(b: &mut Builder, name: &str, w_per_gpm: f64, drive: Drive) -> Made {
    let own = fields! { design_minimum_flow_rate_fraction: TURNDOWN };
    let id = pump(b, "Pump:VariableSpeed", name, w_per_gpm, own)?;
    drive.apply(b, id).map(|()| id)
}

pub fn constant_pump(b: &mut Builder, name: &str, w_per_gpm: f64) -> Made {
    pump(b, "Pump:ConstantSpeed", name, w_per_gpm, &[])
}

/// Equal pumps of constant speed, of which as many run as the flow needs.
pub fn pump_bank(b: &mut Builder, name: &str, w_per_gpm: f64, count: usize) -> Made {
    let own =
        fields! { number_of_pumps_in_bank: count, flow_sequencing_control_scheme: "Sequential" };
    pump(b, "HeaderedPumps:ConstantSpeed", name, w_per_gpm, own)
}

pub fn pipe(b: &mut Builder, name: &str) -> Made {
    b.make("Pipe:Adiabatic", name, &[])
}
