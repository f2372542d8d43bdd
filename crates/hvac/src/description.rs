//! A system in words, for those who choose among them.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Description {
    pub name: &'static str,
    pub full_name: &'static str,
    pub description: &'static str,
    pub heating: &'static str,
    pub cooling: &'static str,
    pub distribution: &'static str,
    pub typical_use: &'static str,
}
