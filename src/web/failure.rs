//! The answer to a request that cannot be met.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::{Error, ErrorKind};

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

    /// For `map_err`, where a route has its own name for the field that is at fault.
    pub fn blaming(parameter: &'static str) -> impl Fn(Error) -> Self {
        move |error| error.in_field(parameter).into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::NotFound | ErrorKind::Ambiguous => StatusCode::NOT_FOUND,
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            _ => return Self::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
        };
        match error.field() {
            Some("query") => Self::new(status, format!("q: {error}")),
            Some(parameter) => Self::new(status, format!("{parameter}: {error}")),
            None => Self::new(status, error.to_string()),
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
