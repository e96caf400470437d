//! The answer to a request that cannot be met.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::archive::database;

pub type Answer<T> = Result<T, Failure>;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Failure {
    #[serde(skip)]
    status: StatusCode,
    /// What went wrong. Where a parameter is at fault, this starts with its name.
    error: String,
}

impl Failure {
    pub fn new(status: StatusCode, error: impl Into<String>) -> Self {
        Self { status, error: error.into() }
    }

    pub fn bad(parameter: &str, why: impl std::fmt::Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, format!("{parameter}: {why}"))
    }

    /// For `map_err`: blames a library call's refusal on a parameter's value.
    pub fn invalid(parameter: &str) -> impl Fn(anyhow::Error) -> Self {
        move |error| Self::blame(StatusCode::BAD_REQUEST, parameter, error)
    }

    /// For `map_err`: the parameter names nothing in the archive.
    pub fn unknown(parameter: &str) -> impl Fn(anyhow::Error) -> Self {
        move |error| Self::blame(StatusCode::NOT_FOUND, parameter, error)
    }

    fn blame(status: StatusCode, parameter: &str, error: anyhow::Error) -> Self {
        let is_storage = error.chain().any(|cause| cause.is::<rusqlite::Error>() || cause.is::<std::io::Error>());
        if is_storage { error.into() } else { Self::new(status, format!("{parameter}: {error:#}")) }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        let remedy = database::remedy(&error).map(|remedy| format!(". {remedy}")).unwrap_or_default();
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}{remedy}"))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
