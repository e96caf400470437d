//! The page and its files, built into the binary. They hold nothing from the archive, so they need no token.

use std::borrow::Cow;
use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;
use rust_embed::Embed;

use super::Site;
use crate::app::tool_names;

/// The paths that the page tells apart, in `assets/address.js`.
const VIEWS: &[&str] =
    &["/", "/home", "/sessions/{session}", "/project", "/status", "/usage", "/report", "/projects", "/blame"];

const PAGE: &str = "index.html";

#[derive(Embed)]
#[folder = "src/web/assets"]
struct Assets;

/// The files that the page loads. TypeScript's declarations are only for the type checker.
fn names() -> impl Iterator<Item = Cow<'static, str>> {
    Assets::iter().filter(|name| name != PAGE && !name.ends_with(".d.ts"))
}

pub fn router() -> Router<Arc<Site>> {
    let page = Html(page());
    let router = VIEWS.iter().fold(Router::new(), |router, view| router.route(view, get(page.clone())));
    names().filter_map(|name| Some((Assets::get(&name)?, name))).fold(router, |router, (file, name)| {
        let media_type = format!("{}; charset=utf-8", file.metadata.mimetype());
        router.route(&format!("/assets/{name}"), get(([(CONTENT_TYPE, media_type)], file.data)))
    })
}

/// The HTML page, with the tools' names filled in, and with every module named up front so that the browser fetches
/// them all at once.
fn page() -> String {
    let tools: Vec<_> = tool_names().map(|(id, name)| format!("{id}={name}")).collect();
    let modules = names().filter(|name| name.ends_with(".js"));
    let preloads: String = modules.map(|name| format!(r#"<link rel="modulepreload" href="/assets/{name}">"#)).collect();
    include_str!("assets/index.html").replace("TOOL_NAMES", &tools.join(",")).replace("<!-- MODULES -->", &preloads)
}
