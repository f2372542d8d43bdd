//! Loops and systems: reads and edits a model's HVAC.
//!
//! ```text
//! baseline, decoupled      whole systems: Appendix G's; DOAS, VRF and radiant
//! prescriptive             systems as designed to an edition's prescriptive path
//! terminals, editing       change a system that is there
//! efficiencies             set the code's values from a sizing run
//! takeover                 takes zones from their systems, and keeps their ventilation
//! equipment, thermostats   fans, coils, sources and plants; the setpoints that they need
//! properties               the values that engineers change
//! topology, find           joins an OSM's objects into loops; finds them by name
//! layout, check            reads the loops of any format; whether an OSM's are closed
//! ```

pub mod baseline;
pub mod check;
pub mod decoupled;
mod description;
pub mod editing;
pub mod efficiencies;
pub mod equipment;
pub mod find;
pub mod layout;
pub mod prescriptive;
pub mod properties;
pub mod takeover;
pub mod terminals;
pub mod thermostats;
pub mod topology;
