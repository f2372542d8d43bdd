//! Reads the SQL and error files that EnergyPlus writes.
