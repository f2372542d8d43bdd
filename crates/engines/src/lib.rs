//! Finds or installs the pinned engines and data of bem-mcp.
