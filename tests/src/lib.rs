//! End-to-end tests, validation and benchmark of bem-mcp, through its real binaries.
