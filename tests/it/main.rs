//! Tests of the built program. They form one binary, because linking many is slow.

mod checkpoint;
mod conformance;
mod context;
mod events;
mod find;
mod forget;
mod formats;
mod handoff;
mod mcp;
mod mutations;
mod projects;
mod record;
mod reference;
mod remote;
mod restore;
mod resume;
mod secrets;
mod setup;
mod sql;
mod status;
mod support;
mod survival;
mod sync;
mod verify;
mod watch;
mod web;
