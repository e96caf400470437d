//! Tells which project an event belongs to. A recorded event names its project; a derived event has its session's.

use std::collections::HashMap;

use schema::Event;

use crate::base::error::Result;
use crate::store::archive::Archive;
use crate::store::catalog::{Catalog, Session};
use crate::store::project::Project;
use crate::store::recorded;

pub struct EventProjects<'a> {
    catalog: &'a Catalog,
    /// By the id of each recorded event.
    recorded: HashMap<String, Project>,
}

impl<'a> EventProjects<'a> {
    pub fn load(archive: &Archive, catalog: &'a Catalog) -> Result<Self> {
        let recorded = recorded::events(archive, &catalog.projects)?;
        Ok(Self { catalog, recorded: recorded.into_iter().map(|one| (one.event.id, one.project)).collect() })
    }

    /// The root folder of the event's project.
    pub fn root(&self, event: &Event) -> Option<&str> {
        let recorded = self.recorded.get(&event.id).map(|project| project.root.as_str());
        recorded.or_else(|| self.session(event)?.project.as_deref())
    }

    pub fn key(&self, event: &Event) -> Option<&str> {
        let recorded = self.recorded.get(&event.id).map(|own| own.key.as_str());
        recorded.or_else(|| self.session(event)?.project_key.as_deref())
    }

    pub fn is_in(&self, event: &Event, project: &Project) -> bool {
        self.key(event) == Some(&project.key)
    }

    fn session(&self, event: &Event) -> Option<&Session> {
        self.catalog.root_session(self.catalog.get(event.session.as_deref()?)?)
    }
}
