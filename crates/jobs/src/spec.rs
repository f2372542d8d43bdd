//! The jobs that bem-mcp runs, and their outcomes.
