//! The REST API. Like the other front ends, it reads parameters, calls the library and returns what it gives.

mod events;
mod facets;
mod messages;
mod overview;
mod parameters;
mod projects;
mod search;
mod sessions;

use std::env::current_dir;

use anyhow::Context;

use super::changes::Revision;
use super::failure::Answer;
use super::openapi;
use super::route::{Call, Nothing, Route};
use crate::status::{self, Status};

pub const PREFIX: &str = "/api/v1";

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/sessions", "Sessions, newest first", sessions::list),
        Route::get("/sessions/{session}", "A session, its kin and the command that resumes it", sessions::show),
        Route::get("/sessions/{session}/messages", "A page of its messages", messages::page),
        Route::get("/sessions/{session}/messages/{message}", "One message, whole", messages::whole),
        Route::get("/sessions/{session}/matches", "Every message in it that a search finds", search::matches),
        Route::get("/sessions/{session}/markdown", "The session as Markdown", sessions::markdown),
        Route::get("/search", "Sessions that match, best first", search::sessions),
        Route::get("/facets", "How many sessions each value of each filter leaves", facets::count),
        Route::get("/projects", "Projects, most recently active first", projects::list),
        Route::get("/overview", "A project's decisions, work, tests, files and activity", overview::of_project),
        Route::get("/context", "What the next agent in a project is told", projects::context),
        Route::get("/events", "Events, oldest first", events::list),
        Route::post("/events", "Record an event", events::record),
        Route::post("/events/{event}/resolve", "Close, dismiss or reopen an event", events::resolve),
        Route::get("/status", "What is archived, and what could not be read", status),
        Route::get("/revision", "A value that changes whenever the archive does", revision),
        Route::get("/openapi.json", "This API's description", |_, _: Nothing, _: Nothing| Ok(openapi::describe())),
    ]
}

fn status(call: &Call, _: Nothing, _: Nothing) -> Answer<Status> {
    let (archive, catalog) = call.open()?;
    Ok(status::gather(&archive, &catalog, &current_dir().context("the server's working directory is gone")?)?)
}

fn revision(call: &Call, _: Nothing, _: Nothing) -> Answer<Revision> {
    Ok(call.site.changes.revision()?)
}
