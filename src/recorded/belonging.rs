//! Tells which project an event belongs to. A recorded one names its own; a derived one goes with its session.

use std::collections::HashMap;

use anyhow::Result;
use schema::Event;

use crate::archive::Archive;
use crate::archive::catalog::{Catalog, Session};
use crate::project::Project;

pub struct Belonging<'a> {
    catalog: &'a Catalog,
    /// By the id of each recorded event.
    recorded: HashMap<String, Project>,
}

impl<'a> Belonging<'a> {
    pub fn load(archive: &Archive, catalog: &'a Catalog) -> Result<Self> {
        let recorded = super::events(archive, &catalog.projects)?;
        Ok(Self { catalog, recorded: recorded.into_iter().map(|one| (one.event.id, one.project)).collect() })
    }

    /// The root folder of the event's project.
    pub fn root(&self, event: &Event) -> Option<&str> {
        let recorded = self.recorded.get(&event.id).map(|project| project.root.as_str());
        recorded.or_else(|| self.session(event)?.project.as_deref())
    }

    pub fn is_in(&self, event: &Event, project: &Project) -> bool {
        let recorded = self.recorded.get(&event.id).map(|own| &own.key);
        recorded.or_else(|| self.session(event)?.project_key.as_ref()) == Some(&project.key)
    }

    fn session(&self, event: &Event) -> Option<&Session> {
        self.catalog.top(self.catalog.get(event.session.as_deref()?)?)
    }
}
