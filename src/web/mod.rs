//! The web UI and its REST API. `api` lists the routes, `assets/` holds the page, and `guard` keeps strangers out.

mod api;
mod assets;
mod changes;
mod failure;
mod guard;
mod openapi;
mod route;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::{Router, middleware};
use changes::Changes;
use failure::Failure;

use crate::app::App;
use crate::base::error::{Context, Result};
use crate::base::ids;

/// The largest request body, in bytes.
const LARGEST_BODY: usize = 64 << 10;

/// How many requests read the archive at once. The others wait.
const READERS: usize = 8;

/// What all requests share.
pub struct Site {
    app: App,
    /// New with each run, so that one which leaked is of no use for long.
    token: String,
    pub changes: Changes,
}

pub struct Server {
    pub site: Arc<Site>,
    listener: TcpListener,
}

impl Server {
    /// Listens on loopback. Port 0 is any free one.
    pub fn bind(app: &App, port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).with_context(|| {
            format!("cannot listen on port {port} (choose another with --port; --port 0 picks a free one)")
        })?;
        listener.set_nonblocking(true)?;
        let token = ids::random()? + &ids::random()?;
        let site = Site { app: app.clone(), token, changes: Changes::new(app)? };
        Ok(Self { site: Arc::new(site), listener })
    }

    /// The address to open, with the token.
    pub fn address(&self) -> Result<String> {
        Ok(format!("http://{}/?token={}", self.listener.local_addr()?, self.site.token))
    }

    /// Answers requests until the process ends.
    pub fn run(self) -> Result<()> {
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(READERS).build()?;
        runtime.block_on(async {
            Ok(axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router(self.site)).await?)
        })
    }
}

fn router(site: Arc<Site>) -> Router {
    let api = api::routes().into_iter().fold(Router::new(), |api, route| api.route(route.path, route.handler));
    let api = api.route_layer(middleware::from_fn_with_state(site.clone(), guard::require_token));
    let lost = |status| async move || Failure::new(status, "no such route; /api/v1/openapi.json lists them");
    assets::router()
        .nest(api::PREFIX, api)
        .fallback(lost(StatusCode::NOT_FOUND))
        .method_not_allowed_fallback(lost(StatusCode::METHOD_NOT_ALLOWED))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(middleware::from_fn(guard::keep_local))
        .with_state(site)
}
