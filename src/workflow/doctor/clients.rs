//! Checks each client's entries, and launches the server as each has it registered.

use std::collections::HashMap;
use std::path::Path;

use adapters::Adapter;
use adapters::client::{ConfigEntry, Content, GATEWAY_VARIABLE, Launch, Purpose};
use serde_json::Value;

use super::server::Server;
use super::{Check, INSTALL};
use crate::base::error::Result;
use crate::store::settings::Settings;
use crate::workflow::setup::install::{by_file, describe};
use crate::workflow::setup::receipt::{Extent, Receipt};
use crate::workflow::setup::{editor, entries, launch, shown};

/// With `can_serve`, a server must also answer a call.
pub fn check(settings: &Settings, receipt: &Receipt, can_serve: bool) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    let launch = receipt.launch.clone().map_or_else(|| launch::current(settings), Ok)?;
    if !Path::new(&launch.program).is_file() {
        checks.push(Check::fault("Program", format!("{} is gone", launch.program), INSTALL));
    }
    let mut examiner = Examiner { settings, launch: &launch, can_serve, tried: HashMap::new() };
    let mut in_use = 0;
    for adapter in settings.adapters() {
        let is_present = adapter.client().is_present(&settings.home);
        match receipt.clients.get(adapter.id()) {
            _ if !is_present => {}
            Some(Extent::Nothing) => {
                let message = format!("left out; `session-memory install --client {}` sets it up", adapter.id());
                checks.push(Check::note(adapter.name(), message));
            }
            extent => {
                in_use += 1;
                checks.extend(examiner.client(adapter, extent.copied().unwrap_or(Extent::Everything)));
            }
        }
    }
    if in_use == 0 {
        checks.push(Check::fault(
            "Clients",
            "none is set up",
            "Install a supported client, then run `session-memory install`.",
        ));
    }
    Ok(checks)
}

struct Examiner<'a> {
    settings: &'a Settings,
    launch: &'a Launch,
    can_serve: bool,
    /// Most clients have the same command, which is launched once. An error says how it failed.
    tried: HashMap<Server, Result<(), String>>,
}

impl Examiner<'_> {
    fn client(&mut self, adapter: &dyn Adapter, extent: Extent) -> Vec<Check> {
        let mut setup = (adapter.client().setup)(&self.settings.home, self.launch);
        setup.entries.retain(|entry| extent.covers(entry.purpose));
        let mut faults: Vec<_> = by_file(&setup.entries).filter_map(|group| self.fault_in(adapter, group)).collect();
        if faults.is_empty() {
            let waiting = setup.steps.iter().filter(|step| extent.covers(step.concerns) && step.done == Some(false));
            faults
                .extend(waiting.map(|step| Check::fault(adapter.name(), "its hooks wait for your consent", step.text)));
        }
        if faults.is_empty() {
            let proof = if self.can_serve { "; the server answers" } else { "" };
            return vec![Check::ok(adapter.name(), describe(&setup.entries) + proof)];
        }
        faults
    }

    /// `group` is the entries of one file.
    fn fault_in(&mut self, adapter: &dyn Adapter, group: &[ConfigEntry]) -> Option<Check> {
        let path = &group[0].file;
        let file = shown(path, &self.settings.home);
        let install = format!("`session-memory install --client {}`", adapter.id());
        let fault = |message: String, fix: String| Some(Check::fault(adapter.name(), message, fix));
        let mut wrong = Vec::new();
        for entry in group {
            match editor::holds(path, &entry.content) {
                Err(error) => return fault(format!("{error}"), format!("Correct the file, then run {install}.")),
                Ok(holds) if entry.purpose != Purpose::Server => wrong.extend((!holds).then(|| entry.clone())),
                // A server is judged by whether it works, not by its entry's text: its variables differ between a
                // client's profiles.
                Ok(_) => {
                    let registered = entries::read(path, &entry.content).ok().flatten().unwrap_or_default();
                    if registered["enabled"] == false || registered["disabled"] == true {
                        return fault(format!("the MCP server is turned off in {file}"), "Turn it on there.".into());
                    }
                    if lacks_gateway_check(&registered, &entry.content) {
                        let message = format!("the MCP server in {file} is open to everyone on its chat platforms");
                        return fault(message, format!("Run {install}, then restart its gateway."));
                    }
                    match Server::of(&registered).map(|server| self.attempt(server)) {
                        None => wrong.push(entry.clone()),
                        Some(Ok(())) => {}
                        Some(Err(failure)) => {
                            let fix = format!("Run {install}. If that changes nothing, install the program again.");
                            return fault(format!("the MCP server in {file} {failure}"), fix);
                        }
                    }
                }
            }
        }
        wrong.first()?;
        fault(format!("missing or out of date in {file}: {}", describe(&wrong)), format!("Run {install}."))
    }

    fn attempt(&mut self, server: Server) -> Result<(), String> {
        if !self.can_serve {
            return Ok(());
        }
        self.tried.entry(server).or_insert_with_key(|server| server.call().map_err(|error| format!("{error}"))).clone()
    }
}

/// Whether a registered server lacks the variable by which it knows that chat platforms can call it.
fn lacks_gateway_check(registered: &Value, ours: &Content) -> bool {
    let Content::Server { value, .. } = ours else { return false };
    let wanted = value["env"].get(GATEWAY_VARIABLE);
    !registered.is_null() && wanted.is_some_and(|wanted| registered["env"][GATEWAY_VARIABLE] != *wanted)
}
