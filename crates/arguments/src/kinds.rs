//! What a tool is about, and what it does to what is there.

/// In the order in which tools are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Discovery,
    Simulation,
    Results,
    Models,
    Objects,
    Building,
    Spaces,
    Geometry,
    Constructions,
    Schedules,
    Loads,
    Weather,
    Hvac,
    Retrofits,
    Studies,
    Metering,
    Views,
    Checks,
    Schema,
    Measures,
    Files,
    Transfer,
    Retention,
    Server,
}

/// In the order in which a group's tools are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Reads,
    /// Makes something new, each time it is called.
    Adds,
    /// Changes something that can be changed back.
    Sets,
    /// Can undo or replace what was there.
    Destroys,
}
