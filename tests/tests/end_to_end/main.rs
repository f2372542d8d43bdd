//! The product through its real binaries, with the real engines and a real Redis.

mod bad_input;
mod cache;
mod command_line;
mod corpus;
mod documentation;
mod engines;
mod files;
mod fixtures;
mod inputs;
mod official_client;
mod protocol;
mod results;
mod runs;
mod workers;
