//! An MCP server for building energy modelling with EnergyPlus.
