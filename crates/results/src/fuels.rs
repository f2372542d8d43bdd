//! The engine's names for fuels.

/// As the annual tables title them. Without its spaces, a title is the meters' word.
pub const FUELS: [&str; 13] = [
    "Electricity",
    "Natural Gas",
    "Gasoline",
    "Diesel",
    "Coal",
    "Fuel Oil No 1",
    "Fuel Oil No 2",
    "Propane",
    "Other Fuel 1",
    "Other Fuel 2",
    "District Cooling",
    "District Heating Water",
    "District Heating Steam",
];

/// What older engines call district heating by water and by steam.
pub(crate) const OLDER_FUELS: [&str; 2] = ["District Heating", "Steam"];
