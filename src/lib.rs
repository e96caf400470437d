//! One archive of the sessions of all your coding agents.
//!
//! The supported interfaces are the command line, MCP, SQL and HTTP. `docs/architecture.md` maps the modules.

mod archive;
mod checkpoint;
mod cli;
mod config;
mod context;
mod dates;
mod derive;
mod events;
mod extract;
mod files;
mod filter;
mod forget;
mod git;
mod handoff;
mod ids;
mod markdown;
mod mask;
mod mcp;
mod notes;
mod project;
mod recorded;
mod remote;
mod restore;
mod resume;
mod search;
mod settings;
mod setup;
mod sql;
mod status;
mod sync;
mod text;
mod verify;
mod watch;
mod web;

pub use cli::run;
