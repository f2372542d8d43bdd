//! The systems to try: every template, fuel option and terminal.

use serde_json::{Value, json};

/// Where a step's arguments have this, the model's zones go.
pub const ZONES: &str = "thermal_zone_names";

pub struct Case {
    pub name: String,
    /// Tools and their arguments.
    pub steps: Vec<(&'static str, Value)>,
    /// The number of the SDK's template for the same system.
    pub sdk_template: Option<u8>,
    pub is_cooled: bool,
}

/// A heating fuel and a cooling fuel, with what they add to a case's name.
type Fuels = (&'static str, &'static str, &'static str);
const USUAL: Fuels = ("", "NaturalGas", "Electricity");
const ELECTRIC: Fuels = ("-electric", "Electricity", "Electricity");
const PROPANE: Fuels = ("-propane", "Propane", "Electricity");
const DISTRICT_HEAT: Fuels = ("-district-heat", "DistrictHeating", "Electricity");
const DISTRICT: Fuels = ("-district", "DistrictHeating", "DistrictCooling");

const TERMINALS: [&str; 7] = [
    "VAV_Reheat",
    "VAV_NoReheat",
    "PFP_Electric",
    "PFP_HotWater",
    "CAV",
    "FourPipeBeam",
    "CooledBeam",
];

impl Case {
    fn new(name: &str, tool: &'static str, arguments: Value) -> Self {
        let name = name.to_lowercase().replace('_', "-");
        Self { name, steps: Vec::new(), sdk_template: None, is_cooled: true }.then(tool, arguments)
    }

    fn then(mut self, tool: &'static str, mut arguments: Value) -> Self {
        if tool.starts_with("add_") {
            arguments[ZONES] = Value::Null;
        }
        self.steps.push((tool, arguments));
        self
    }

    fn with(mut self, (suffix, heating, cooling): Fuels) -> Self {
        if !suffix.is_empty() {
            self.name += suffix;
            self.steps[0].1["heating_fuel"] = heating.into();
            self.steps[0].1["cooling_fuel"] = cooling.into();
        }
        self
    }
}

fn baseline(number: u8, fuels: Fuels) -> Case {
    let arguments = json!({ "system_type": number });
    let case = Case::new(&format!("system-{number:02}"), "add_baseline_system", arguments);
    let case = case.with(fuels).then("apply_code_efficiencies", json!({}));
    Case { sdk_template: (fuels == USUAL).then_some(number), is_cooled: number < 9, ..case }
}

fn doas(equipment: &str) -> Case {
    let arguments = json!({ "zone_equipment_type": equipment });
    Case::new(&format!("doas-{equipment}"), "add_doas_system", arguments)
}

fn radiant(surface: &str) -> Case {
    let arguments = json!({ "radiant_type": surface });
    Case::new(&format!("radiant-{surface}"), "add_radiant_system", arguments)
}

fn terminal(kind: &str) -> Case {
    let system = json!({ "system_type": 7, "system_name": "VAV" });
    Case::new(&format!("terminal-{kind}"), "add_baseline_system", system)
        .then("replace_air_terminals", json!({ "air_loop_name": "VAV", "terminal_type": kind }))
}

pub fn all() -> Vec<Case> {
    let mut all: Vec<_> = (1..=10).map(|number| baseline(number, USUAL)).collect();
    let fuels = [
        (1, DISTRICT_HEAT),
        (3, PROPANE),
        (3, DISTRICT),
        (5, ELECTRIC),
        (7, DISTRICT),
        (9, DISTRICT_HEAT),
    ];
    all.extend(fuels.map(|(number, fuels)| baseline(number, fuels)));
    all.extend(["FanCoil", "Radiant", "ChilledBeams", "FourPipeBeam"].map(doas));
    let no_recovery = json!({ "energy_recovery": false });
    all.extend([
        doas("FanCoil").with(DISTRICT),
        Case::new("doas-no-recovery", "add_doas_system", no_recovery).with(ELECTRIC),
        Case::new("vrf-heat-recovery", "add_vrf_system", json!({})),
        Case::new("vrf-heat-pump", "add_vrf_system", json!({ "heat_recovery": false })),
        radiant("Floor"),
        radiant("Ceiling").with(ELECTRIC),
        radiant("Walls").with(DISTRICT),
        Case::new("radiant-kept-doas", "add_doas_system", json!({}))
            .then("add_radiant_system", json!({ "ventilation_system": "None" })),
    ]);
    all.extend(TERMINALS.map(terminal));
    all
}
