//! The parts of the engine's tables that a report repeats.

use crate::results::tables::Excerpt;

const ANNUAL: &str = "AnnualBuildingUtilityPerformanceSummary";
const INPUT: &str = "InputVerificationandResultsSummary";
const EQUIPMENT: &str = "EquipmentSummary";
const SIZING: &str = "HVACSizingSummary";
const ZONE_LOADS: &str = "Calculated Design Load|User Design Load|User Design Load per Area|User Design Air Flow|Design Day Name|Date/Time Of Peak {TIMESTAMP}";

const fn of(
    title: &'static str,
    source: (&'static str, &'static str),
    columns: &'static str,
) -> Excerpt {
    Excerpt { title, source, columns }
}

pub const AREAS: &[Excerpt] = &[
    of("Floor area", (ANNUAL, "Building Area"), ""),
    of(
        "Space types",
        (INPUT, "Space Type Summary"),
        "Total Area|Conditioned Area|Lighting|People|Plug and Process",
    ),
];
pub const SITE: &[Excerpt] = &[
    of("Site", (INPUT, "General"), ""),
    of(
        "Design days",
        ("ClimaticDataSummary", "SizingPeriod:DesignDay"),
        "Maximum Dry Bulb|Daily Temperature Range",
    ),
];
pub const SOURCE_ENERGY: &[Excerpt] = &[of(
    "Net figures are less what the building generates",
    (ANNUAL, "Site and Source Energy"),
    "",
)];
pub const DEMAND: &[Excerpt] = &[of(
    "End uses at the time of each fuel's peak",
    ("DemandEndUseComponentsSummary", "End Uses"),
    "",
)];
pub const ECONOMICS: &str = "Economics Results Summary Report";
pub const TARIFFS: &[Excerpt] =
    &[of("The model's tariffs", (ECONOMICS, "Tariff Summary"), "Selected|Meter|Buy or Sell")];
pub const GENERATION: Excerpt =
    of("Where the electricity comes from", (ANNUAL, "Electric Loads Satisfied"), "");
pub const COMFORT: &[Excerpt] = &[
    of("Hours with a setpoint missed", ("SystemSummary", "Time Setpoint Not Met"), ""),
    of(
        "Occupied hours outside the simple comfort zone of ASHRAE 55-2004",
        ("SystemSummary", "Time Not Comfortable Based on Simple ASHRAE 55-2004"),
        "",
    ),
];
pub const DESIGN_LOADS: &[Excerpt] = &[
    of("Sensible cooling", (SIZING, "Zone Sensible Cooling"), ZONE_LOADS),
    of("Sensible heating", (SIZING, "Zone Sensible Heating"), ZONE_LOADS),
    of(
        "Air flows of systems",
        (SIZING, "System Design Air Flow Rates"),
        "Calculated cooling|User cooling|Calculated heating|User heating",
    ),
];
pub const LAYERS: &[Excerpt] =
    &[of("Layers, from the outside", ("EnvelopeSummary", "Opaque Construction Layers"), "")];
pub const GLAZED_SHARES: &[Excerpt] = &[
    of("Windows and walls", (INPUT, "Window-Wall Ratio"), ""),
    of("Skylights and roofs", (INPUT, "Skylight-Roof Ratio"), ""),
];
pub const ZONES: &[Excerpt] = &[of(
    "A zone's figures are without its multiplier",
    (INPUT, "Zone Summary"),
    "Area|Conditioned (Y/N)|Volume|Multipliers|Above Ground Gross Wall Area|Window Glass Area|Lighting|People|Plug and Process",
)];
pub const LIGHTING: &[Excerpt] = &[
    of(
        "Interior",
        ("LightingSummary", "Interior Lighting"),
        "Zone Name|Lighting Power Density|Total Power|Full Load Hours/Week|Consumption",
    ),
    of(
        "Exterior",
        ("LightingSummary", "Exterior Lighting"),
        "Total Watts|Full Load Hours/Week|Consumption",
    ),
    of(
        "Daylighting",
        ("LightingSummary", "Daylighting"),
        "Zone|Control Type|Fraction Controlled|Lighting Controlled",
    ),
];
pub const SCHEDULES: &[Excerpt] = &[
    of(
        "Fractions",
        ("LEEDsummary", "Schedules-Equivalent Full Load Hours (Schedule Type=Fraction)"),
        "",
    ),
    of(
        "Setpoints",
        ("LEEDsummary", "Schedules-SetPoints (Schedule Type=Temperature)"),
        "Month Assumed|11am First Wednesday|11pm First Wednesday",
    ),
];
pub const VENTILATION: &[Excerpt] = &[of(
    "Mean outdoor air while occupied",
    ("OutdoorAirSummary", "Average Outdoor Air During Occupied Hours"),
    "",
)];
pub const AIR_SIDE: &[Excerpt] = &[
    of(
        "Fans",
        (EQUIPMENT, "Fans"),
        "Type|Total Efficiency|Delta Pressure|Max Air Flow Rate|Rated Electricity Rate|Rated Power Per Max Air Flow Rate",
    ),
    of(
        "Cooling coils",
        (EQUIPMENT, "Cooling Coils"),
        "Type|Nominal Total Capacity|Nominal Sensible Capacity|Nominal Efficiency",
    ),
    of(
        "Heating coils",
        (EQUIPMENT, "Heating Coils"),
        "Type|Nominal Total Capacity|Nominal Efficiency",
    ),
    of(
        "Heat recovery",
        (EQUIPMENT, "Air Heat Recovery"),
        "Type|Sensible Effectiveness at 100% Heating Air Flow|Latent Effectiveness at 100% Heating Air Flow|Supply Air Flow Rate",
    ),
    of(
        "Economizers",
        ("SystemSummary", "Economizer"),
        "High Limit Shutoff Control|Minimum Outdoor Air|Maximum Outdoor Air",
    ),
];
pub const PLANT: &[Excerpt] = &[
    of(
        "Central plant",
        (EQUIPMENT, "Central Plant"),
        "Type|Reference Capacity|Nominal Capacity|Reference Efficiency|Nominal Efficiency",
    ),
    of(
        "Loops",
        (EQUIPMENT, "PlantLoop or CondenserLoop"),
        "Maximum Loop Flow Rate|Design Supply Temperature|Design Return Temperature|Design Capacity",
    ),
    of(
        "Pumps",
        (EQUIPMENT, "Pumps"),
        "Type|Control|Head|Water Flow|Electricity Rate|Power Per Water Flow Rate",
    ),
    of(
        "Water heaters",
        (EQUIPMENT, "Service Water Heating"),
        "Type|Fuel Type|Storage Volume|Input|Thermal Efficiency",
    ),
];
