//! One archive of the sessions of all your coding agents.
//!
//! The supported interfaces are the command line, MCP, SQL and HTTP. The modules are layers, listed here from the
//! bottom up; each uses only those before it. `docs/internals/architecture.md` describes them.

// Some code is used only by `push` and `pull`, or only to download a model.
#![cfg_attr(not(all(feature = "meaning", feature = "remote")), allow(dead_code))]

mod base;

mod extract;

mod store;

mod ingest;

mod recall;

mod maintain;

#[cfg(feature = "remote")]
mod remote;

mod workflow;

mod app;

mod hook;
mod mcp;
mod web;

mod cli;

pub use cli::run;
