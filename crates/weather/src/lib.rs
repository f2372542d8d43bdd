//! Reads EPW weather files.
