//! Turns a plain function into a route. Its types say how the request is read and how the route is described, so the
//! two cannot differ.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, PathRejection};
use axum::extract::{Path, Query, State};
use axum::http::{Method, StatusCode, Uri};
use axum::response::IntoResponse;
use axum::routing::{MethodFilter, MethodRouter, on};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::failure::{Answer, Failure};
use super::{LARGEST_BODY, Site};
use crate::app::{Freshness, Snapshot};
use crate::base::text;

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub summary: &'static str,
    /// The schemas whose properties are the query's parameters.
    pub parameters: Vec<Schema>,
    pub body: Option<Describe>,
    pub reply: Describe,
    pub handler: MethodRouter<Arc<Site>>,
}

type Describe = fn(&mut SchemaGenerator) -> Schema;

/// In place of filters or parameters, where a route takes none.
#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

/// A request that is being answered, on a thread that may block.
pub struct Call {
    pub site: Arc<Site>,
    path: HashMap<String, String>,
    uri: Uri,
    body: Bytes,
}

impl Call {
    /// The part of the path that the route calls `{name}`.
    pub fn part(&self, name: &str) -> &str {
        &self.path[name]
    }

    /// A snapshot of the archive, so that all of an answer is from one moment.
    pub fn open(&self) -> Answer<Snapshot> {
        Ok(self.site.app.open(Freshness::AsIs)?)
    }

    fn query<T: DeserializeOwned>(&self) -> Answer<T> {
        let Query(value) = Query::try_from_uri(&self.uri).map_err(|rejection| unreadable(&rejection))?;
        Ok(value)
    }

    /// A misspelt filter would otherwise be ignored, and the answer be wrong without a sign of it.
    fn refuse_unknown(&self, known: &[String]) -> Answer<()> {
        match self.query::<Vec<(String, String)>>()?.iter().find(|(name, _)| !known.contains(name)) {
            Some((name, _)) if known.is_empty() => Err(Failure::bad(name, "this route takes no parameters")),
            Some((name, _)) => Err(Failure::bad(name, format!("no such parameter; there are {}", known.join(", ")))),
            None => Ok(()),
        }
    }
}

impl Route {
    /// `F` and `P` are both read from the query: the filters that routes share, and this one's own parameters.
    pub fn get<F, P, R>(path: &'static str, summary: &'static str, answer: fn(&Call, F, P) -> Answer<R>) -> Self
    where
        F: DeserializeOwned + JsonSchema + 'static,
        P: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
    {
        let parameters = vec![inline_schema::<F>(), inline_schema::<P>()];
        let names = parameters.iter().filter_map(|schema| schema.get("properties")?.as_object());
        let names: Vec<_> = names.flat_map(|properties| properties.keys().cloned()).collect();
        let handler = handler(MethodFilter::GET, move |call| {
            call.refuse_unknown(&names)?;
            answer(call, call.query()?, call.query()?)
        });
        let reply = SchemaGenerator::subschema_for::<R>;
        Self { method: Method::GET, path, summary, parameters, body: None, reply, handler }
    }

    pub fn post<B, R>(path: &'static str, summary: &'static str, answer: fn(&Call, B) -> Answer<R>) -> Self
    where
        B: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
    {
        let handler = handler(MethodFilter::POST, move |call| {
            call.refuse_unknown(&[])?;
            // Windows' shells save a file with a byte order mark.
            let body = text::bytes_without_bom(&call.body);
            let Json(body) = Json::from_bytes(body).map_err(|rejection| unreadable(&rejection))?;
            answer(call, body)
        });
        let (body, reply): (Describe, Describe) = (|_| inline_schema::<B>(), SchemaGenerator::subschema_for::<R>);
        Self { method: Method::POST, path, summary, parameters: Vec::new(), body: Some(body), reply, handler }
    }
}

fn handler<R: Serialize>(
    method: MethodFilter,
    answer: impl Fn(&Call) -> Answer<R> + Clone + Send + Sync + 'static,
) -> MethodRouter<Arc<Site>> {
    type Parts = Result<Path<HashMap<String, String>>, PathRejection>;
    on(method, async move |State(site), path: Parts, uri, body: Result<Bytes, BytesRejection>| {
        let Path(path) = path.map_err(|rejection| unreadable(&rejection))?;
        let body = body.map_err(|rejection| {
            Failure::new(rejection.status(), format!("body: it must arrive whole, in at most {LARGEST_BODY} bytes"))
        })?;
        let call = Call { site, path, uri, body };
        let work = tokio::task::spawn_blocking(move || answer(&call).map(Json).into_response());
        work.await.map_err(|error| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
    })
}

/// axum wraps serde's complaint, which names the field, in a sentence of its own.
fn unreadable(rejection: &dyn std::error::Error) -> Failure {
    Failure::new(StatusCode::BAD_REQUEST, rejection.source().unwrap_or(rejection).to_string())
}

fn inline_schema<T: JsonSchema>() -> Schema {
    let settings = schemars::generate::SchemaSettings::draft2020_12().with(|settings| {
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
    });
    settings.into_generator().into_root_schema_for::<T>()
}
