//! The errors that are known. Each has a model in `tests/data/faults.txt` that makes it.

use super::{Case, controls, envelope, hvac, input, nodes};
use crate::advice::Mend;

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Stops,
    /// The run goes on, and its results are in doubt.
    Spoils,
    Minor,
}

type Mender = for<'a> fn(&Case<'a, '_>) -> Option<Mend<'a>>;

pub struct Kind {
    /// Its name, its cause and what to do.
    pub words: [&'static str; 3],
    /// Any of these in a message, in lower case. `…` parts pieces that must all be there.
    pub signs: &'static [&'static str],
    pub effect: Effect,
    pub mend: Mender,
}

const fn kind(
    effect: Effect,
    signs: &'static [&'static str],
    mend: Mender,
    words: [&'static str; 3],
) -> Kind {
    Kind { words, signs, effect, mend }
}

/// For a fault that only a person can settle.
fn look<'a>(_: &Case<'a, '_>) -> Option<Mend<'a>> {
    None
}

/// They only repeat that something before them went wrong.
pub const FOLLOW_UPS: [&str; 9] = [
    "errors with invalid names in",
    "errors occurred on processing input file",
    "did not pass integrity testing",
    "error in following line",
    "~~~ ",
    "developer error: sizing of",
    "maximum warmup days=",
    "no reference points input",
    "node connection errors not checked",
];

use Effect::{Minor, Spoils, Stops};

const POINT_AT_ONE: &str = "Point the field at an object that is there, or add one of that name.";

/// The first that fits decides. Those without signs are found from the model: see `input`.
#[rustfmt::skip]
pub static KINDS: &[Kind] = &[
    // The input file
    kind(Stops, &["failed to match against any enum"], input::bad_value,
        ["invalid_choice", "A field holds a word that is not one of its choices.", "Give one of the choices."]),
    kind(Stops, &["<root>…expected number"], input::bad_value,
        ["out_of_range", "A number is outside its field's limits.", "Give a value within them, in SI units."]),
    kind(Stops, &["<root>…not permitted by 'type'", "<root>…failed to validate against any schemas"], input::bad_value,
        ["not_a_number", "A field that takes a number holds text.", "Give a plain number. If many fields are wrong, a comma is missing or one too many."]),
    kind(Stops, &["<root> - missing required property"], input::missing_object,
        ["missing_object", "An object that every model needs is missing.", "Add it."]),
    kind(Stops, &["missing required property", "cannot be empty"], input::blank,
        ["blank_field", "A field that needs a value is blank.", "Fill it in."]),
    kind(Stops, &["more field values than maximum"], input::overrun,
        ["too_many_fields", "An object has more fields than its type. It lacks its semicolon, or is of another EnergyPlus version.", "End the object with a semicolon in the file, or take out the extra values."]),
    kind(Stops, &["is not a valid object type"], input::unknown_type,
        ["unknown_type", "The file holds a type that this EnergyPlus does not have.", "Correct the type in the file. If it is of an older version, state that version and call migrate_model."]),
    kind(Stops, &["duplicate name found", ", duplicate name."], input::namesakes,
        ["duplicate_name", "Two objects that need names of their own have the same.", "Remove one or rename it, by its handle."]),
    kind(Stops, &["should have no more than 1 properties"], input::second_one,
        ["duplicate_object", "The model has two objects of a type that allows one.", "Remove one, by its handle."]),
    kind(Stops, &[], input::lost_link, ["missing_schedule", "An object names a schedule that is not in the model.", POINT_AT_ONE]),
    kind(Stops, &[], input::lost_link, ["missing_material", "A construction names a material that is not in the model.", POINT_AT_ONE]),
    kind(Stops, &[], input::lost_link, ["missing_construction", "A surface names a construction that is not in the model.", POINT_AT_ONE]),
    kind(Stops, &[], input::lost_link, ["missing_zone", "An object names a zone or space that is not in the model.", POINT_AT_ONE]),
    kind(Stops, &[], input::lost_link, ["missing_surface", "A surface names a host or another side that is not in the model.", POINT_AT_ONE]),
    kind(Stops, &[], input::lost_link, ["missing_curve", "Equipment names a curve that is not in the model.", POINT_AT_ONE]),
    kind(Stops, &[], input::lost_link, ["missing_reference", "An object names another that is not in the model.", POINT_AT_ONE]),

    // Geometry and constructions
    kind(Stops, &["of interzone surface…does not have the same"], envelope::mirror,
        ["unmirrored_construction", "The two sides of an interior surface do not have the same layers in reverse order.", "Give one side the other's layers, reversed."]),
    kind(Stops, &["has an opaque surface construction", "has window materials"], envelope::usual_construction,
        ["wrong_construction", "A window has an opaque construction, or a wall a glazed one.", "Give it a construction of its kind."]),
    kind(Stops, &["adiabatic surfaces cannot have windows", "invalid blank outside boundary condition object"], envelope::blind_opening,
        ["opening_without_outside", "A window or door is in a surface that does not face outdoors, and has no other side.", "Remove the opening, or give its host the right boundary."]),
    kind(Stops, &["outward facing angle of subsurface differs"], envelope::flip_opening,
        ["flipped_opening", "A window or door faces the other way than its wall.", "Reverse its vertices."]),
    kind(Stops, &["openings have too much area"], envelope::integrity,
        ["opening_too_large", "The openings of a surface are larger than it.", "Make them smaller, or lower their multipliers."]),
    kind(Stops, &["vertex size mismatch"], envelope::integrity,
        ["unequal_sides", "The two sides of an interior surface have different shapes.", "Give both the same vertices in reverse order. In an OSM, match_surfaces splits them to fit."]),
    kind(Stops, &["no surfaces in enclosure"], envelope::empty_zone,
        ["empty_zone", "A zone has no surfaces.", "Remove the zone, or give it its walls, floor and roof."]),
    kind(Stops, &["ctf calculation convergence problem"], envelope::layers_of,
        ["construction_too_heavy", "Heat conduction through a construction cannot be solved: it is too thick, heavy or insulating.", "Check its layers' units. Model thick insulation as a material without mass."]),
    kind(Spoils, &["suspected non-planar surface"], envelope::integrity,
        ["non_planar_surface", "A surface's vertices are not in one plane.", "Move the stray vertex, or split the surface into triangles."]),
    kind(Spoils, &["degenerate surfaces"], envelope::slivers,
        ["degenerate_surface", "A surface is so thin that its vertices coincide.", "Remove it."]),
    kind(Spoils, &["is upside down"], envelope::flip_surface,
        ["upside_down_surface", "A floor faces up or a roof down. The engine guessed a mend.", "Reverse its vertices."]),
    kind(Minor, &["not fully enclosed"], envelope::integrity,
        ["zone_not_enclosed", "A zone has gaps, so its volume is estimated.", "Close the gaps, or state the zone's volume."]),
    kind(Minor, &["no \"ground temperatures\" were input"], controls::ground,
        ["no_ground_temperatures", "Floors on the ground see the default of 18 C.", "Set ground temperatures of about 2 K below the indoor mean."]),

    // Loads, schedules and thermostats
    kind(Stops, &["sum of fractions > 1"], controls::fractions,
        ["fractions_over_one", "The parts of a load's heat add up to more than all of it.", "Lower them to a sum of 1 at most."]),
    kind(Stops, &["processscheduleinput…schedule contains values", "outside of type limits"], controls::show_schedule,
        ["schedule_out_of_limits", "A schedule has values outside its type limits.", "Correct the values (a fraction is not a percentage), or give it other limits."]),
    kind(Stops, &["has missing days in its schedule"], controls::finish_year,
        ["schedule_short_year", "A schedule does not cover the whole year.", "End its last period on 12/31."]),
    kind(Stops, &["incomplete day detected"], controls::finish_days,
        ["schedule_short_day", "A day of a schedule ends before 24:00.", "End each day at 24:00."]),
    kind(Spoils, &["has missing day types"], controls::show_schedule,
        ["schedule_missing_days", "A schedule leaves out kinds of day, and is 0 on them. On design days that spoils the sizing.", "Add a day For: AllOtherDays."]),
    kind(Stops, &["heating set-point higher than effective cooling"], controls::crossed_setpoints,
        ["crossed_setpoints", "A zone's heating setpoint is above its cooling setpoint.", "Keep the heating schedule below the cooling one at every hour, design days included."]),
    kind(Stops, &["as the control type. not valid for this zone"], controls::control_type,
        ["thermostat_control_type", "A thermostat's control schedule asks for a kind of setpoint that it does not have.", "Set the schedule to the kind that it has: 1 heating, 2 cooling, 3 either, 4 dual."]),
    kind(Spoils, &["zone has no thermostat"], look,
        ["no_thermostat", "A zone is sized but has no thermostat, so it gets no heating or cooling.", "Give it one: set_zone_thermostat for an OSM, or a ZoneControl:Thermostat."]),
    kind(Stops, &["far out of bounds", "out of bounds…for zone="], controls::show_loads,
        ["temperature_runaway", "A zone's temperature ran away. Its gains are far too large for it, or it has no mass and no cooling.", "Check its loads' units, its floor area and volume, and its air flow."]),
    kind(Spoils, &["did not converge after…warmup days"], controls::warm_up,
        ["warmup_not_converged", "A zone had not settled when the warm-up ended, so the first days are off.", "Allow more warm-up days."]),

    // What is simulated
    kind(Stops, &["no design environments specified"], controls::design_days,
        ["no_design_days", "The model is sized, but has no design days.", "Add those of its site."]),
    kind(Stops, &["all elements of simulationcontrol are set to"], controls::nothing_to_run,
        ["nothing_to_simulate", "Every calculation and period is switched off.", "Switch on what is to be run."]),
    kind(Stops, &["runperiod…invalid input"], controls::date,
        ["invalid_date", "A run period names a day that its month does not have.", "Give a real date."]),
    kind(Spoils, &["weather file location will be used"], controls::other_site,
        ["weather_of_another_site", "The weather is not for the model's site, so its design days may be for another climate.", "Move the model to the weather's site, or run it on its own weather."]),
    kind(Stops, &["problem found in ems", "erl…error"], look,
        ["ems_program", "An EMS program has a fault in the line that the message quotes.", "Correct the line. A variable must be set, or be a sensor or a global, before it is read."]),
    kind(Stops, &["actuator…combination of objecttype"], controls::actuator,
        ["ems_actuator", "An EMS actuator names an object or a control that is not there.", "Correct the component's name, its type or the control type."]),
    kind(Minor, &["requested but not generated"], controls::outputs,
        ["output_not_generated", "An output that was asked for does not exist in this model.", "list_output_variables gives the names that do."]),

    // Sizing
    kind(Stops, &["no \"sizing:zone\" objects were entered"], hvac::size_zones,
        ["no_zone_sizing", "Equipment is autosized, and no zone has a Sizing:Zone.", "Add one for each conditioned zone."]),
    kind(Stops, &["no \"sizing:system\" objects were entered", "in sizing:system objects"], hvac::size_systems,
        ["no_system_sizing", "An air loop is autosized, and has no Sizing:System.", "Add one."]),
    kind(Stops, &["in sizing:plant objects", "requires a…sizing:plant object"], hvac::size_plants,
        ["no_plant_sizing", "Equipment on a plant loop is autosized, and the loop has no Sizing:Plant.", "Add one."]),
    kind(Stops, &["sizing run must be done", "did not request zone sizing"], hvac::switch_sizing_on,
        ["sizing_switched_off", "Equipment is autosized, and a sizing calculation is switched off.", "Switch them on."]),
    kind(Stops, &["is less than zone cooling design supply air temperature"], hvac::usual_supply_air,
        ["crossed_supply_temperatures", "A zone is sized with heating air that is colder than its cooling air.", "Give both in degrees Celsius."]),
    kind(Spoils, &["supply air temperature (calculated) within 2c"], hvac::usual_supply_air,
        ["supply_air_too_mild", "A zone is sized with air at nearly its own temperature, which makes its air flow enormous.", "Size it with air well away from the thermostat's setpoint."]),
    kind(Stops, &["autosizing of…coil ua failed"], hvac::autosize,
        ["coil_sizing_failed", "A water coil cannot meet its load with the water that it gets.", "Autosize its flow, and size its plant well above (or for cooling, below) the air's temperature."]),
    kind(Spoils, &["flow rate per watt of rated total", "calculated outlet air temperature is lower than the dew point", "sensible heat ratio (shr) calculation error"], hvac::autosize,
        ["dx_flow_per_capacity", "A DX coil's air flow does not suit its capacity, so its curves are used outside their range.", "Keep 4.0e-5 to 6.0e-5 m3/s for each W, or autosize both."]),
    kind(Spoils, &["should not typically be greater than 1"], hvac::percentage,
        ["efficiency_over_one", "A burner's efficiency is over 1, so its fuel use is far too low.", "Give it as a fraction."]),

    // Loops and nodes
    kind(Stops, &["setpoint' for node named", "no setpoint manager defined for node"], hvac::setpoint,
        ["missing_setpoint", "A node that equipment is controlled by has no setpoint.", "Put a setpoint manager on it."]),
    kind(Stops, &["branch outlet does not match inlet"], nodes::close_branch,
        ["broken_branch", "On a branch, a component's inlet is not the outlet of the one before it.", "List the components in flow order, each starting where the last ended."]),
    kind(Stops, &["duplicate node names found"], nodes::own_air_node,
        ["duplicate_node", "Two objects use one node where each needs its own.", "Give one of them a new node."]),
    kind(Stops, &["node connection error", "connects to no component"], nodes::misspelt,
        ["unconnected_node", "A node is named at one end of a connection only.", "Spell it alike at both ends. An outdoor air inlet needs an OutdoorAir:Node."]),
    kind(Stops, &["no pumps specified on the loop"], hvac::show_plant,
        ["no_pump", "A plant loop has no pump.", "Put one first on its supply side."]),
    kind(Stops, &["requires a water coil controller"], look,
        ["no_coil_controller", "A water coil on an air loop has no controller.", "Add a Controller:WaterCoil that actuates its water inlet, and put it in the loop's controller list."]),
    kind(Stops, &["was not found on any plant loops"], look,
        ["not_on_a_plant", "A water coil or other plant equipment is on no plant loop.", "Put it on a branch of the loop that should serve it."]),
    kind(Stops, &["number of zone equipment lists", "number of controlled zone objects"], hvac::unpaired_equipment,
        ["zone_connections", "Zones and equipment lists are not paired one to one.", "Give each conditioned zone one ZoneHVAC:EquipmentConnections and one list, and no template beside them."]),
    kind(Stops, &["equipment sequence must be > 0"], hvac::renumber,
        ["equipment_sequence", "A zone's equipment is numbered beyond the length of its list.", "Number it from 1."]),
    kind(Stops, &["plant temperatures are getting far too"], hvac::show_plant,
        ["plant_runaway", "A plant loop's temperature ran away, as its sources do not keep up with its loads.", "Check the sources' capacities, their operation scheme and its schedule, and the pump."]),
    kind(Spoils, &["possibility of coil frost", "possibility of frost"], look,
        ["coil_frost", "A DX coil cools its air to near freezing.", "Raise its setpoint or its air flow, or lock it out when the air is cold."]),
    kind(Stops, &["expandobjects…following fatal", "expandobjects…following severe"], hvac::templates,
        ["template_fault", "ExpandObjects found a fault in the HVACTemplate objects.", "Correct the template that the message names."]),
];
