//! The REST API. Like the other front ends, it reads parameters, calls `app` and returns what it gives.

mod events;
mod limit;
mod look_back;
mod messages;
mod projects;
mod search;
mod sessions;

use super::changes::Revision;
use super::failure::Answer;
use super::openapi;
use super::route::{Call, Nothing, Route};
use crate::app::Status;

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
        Route::get("/facets", "How many sessions each value of each filter leaves", sessions::facets),
        Route::get("/projects", "Projects, most recently active first", projects::list),
        Route::get("/overview", "A project's decisions, work, tests, files and activity", projects::overview),
        Route::get("/context", "What the next agent in a project is told", projects::context),
        Route::get("/blame", "Which session wrote a file's lines or a commit", look_back::blame),
        Route::get("/usage", "Tokens and their cost at API prices", look_back::usage),
        Route::get("/report", "What was asked, finished, committed and left open", look_back::report),
        Route::get("/events", "Events, oldest first", events::list),
        Route::post("/events", "Record an event", events::record),
        Route::post("/events/{event}/resolve", "Close, dismiss or reopen an event", events::resolve),
        Route::post("/events/{event}/undo", "Take back the last verdict on an event", events::undo),
        Route::get("/status", "What is archived, and what could not be read", status),
        Route::get("/revision", "A value that changes whenever the archive does", revision),
        Route::get("/openapi.json", "This API's description", |_, _: Nothing, _: Nothing| {
            Ok(openapi::describe(PREFIX, routes()))
        }),
    ]
}

fn status(call: &Call, _: Nothing, _: Nothing) -> Answer<Status> {
    Ok(call.open()?.status()?)
}

fn revision(call: &Call, _: Nothing, _: Nothing) -> Answer<Revision> {
    Ok(call.site.changes.revision()?)
}
