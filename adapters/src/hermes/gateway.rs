//! Hermes's gateway serves all chat platforms from one process, and by default gives each of them every MCP server.
//!
//! Its config cannot withhold one server from platforms that are added later, and a call does not say where it came
//! from. But Hermes fills in `${NAME}` in a server's variables, so the server can learn that the gateway started it.

use std::path::PathBuf;

use super::profiles;
use crate::Home;
use crate::client::Gateway;
use crate::json::{Lenient, parse};

/// The value of `GATEWAY_VARIABLE`. The gateway sets the first variable to 1. Hermes leaves an unset variable as it is
/// written.
pub const TEMPLATE: &str = "${_HERMES_GATEWAY}:${HERMES_HOME}";

/// The gateway that started the server, given the filled-in `TEMPLATE`.
pub fn of(home: &Home, value: &str) -> Option<Gateway> {
    let folder = value.strip_prefix("1:")?;
    let folder =
        if folder.is_empty() || folder.starts_with("${") { profiles::named(home) } else { PathBuf::from(folder) };
    let state = crate::read_text(folder.join("gateway_state.json")).ok().and_then(|text| parse(&text).ok());
    // A gateway that serves several profiles does not list all of their platforms.
    let state = state.filter(|state| state["served_profiles"].items().len() <= 1).unwrap_or_default();
    let platforms = state["platforms"].as_object().into_iter().flatten();
    let live = platforms.filter(|(_, platform)| !matches!(platform["state"].string(), "disconnected" | "fatal"));
    let names: Vec<_> = live.map(|(name, _)| name.clone()).collect();
    Some(Gateway { platforms: Some(names).filter(|names| !names.is_empty()) })
}
