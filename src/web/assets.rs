//! The page and its files, built into the binary. They hold nothing from the archive, so they need no token.

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;

use super::Site;

/// The paths that the page tells apart, in `assets/address.js`.
const VIEWS: [&str; 4] = ["/", "/sessions/{session}", "/project", "/status"];

macro_rules! files {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("assets/", $name)))),+] };
}

const FILES: &[(&str, &str)] = files![
    "address.js",
    "api.js",
    "dom.js",
    "filters.js",
    "format.js",
    "home.js",
    "icon.svg",
    "icons.js",
    "keys.js",
    "list.js",
    "live.js",
    "main.js",
    "project/calendar.js",
    "project/charts.js",
    "project/context.js",
    "project/items.js",
    "project/view.js",
    "project/work.js",
    "status.js",
    "styles/base.css",
    "styles/columns.css",
    "styles/pages.css",
    "styles/project.css",
    "styles/prose.css",
    "styles/steps.css",
    "styles/thread.css",
    "theme.js",
    "thread/code.js",
    "thread/diff.js",
    "thread/header.js",
    "thread/hits.js",
    "thread/markdown.js",
    "thread/marks.js",
    "thread/message.js",
    "thread/rows.js",
    "thread/scroller.js",
    "thread/tool.js",
    "thread/transcript.js",
    "thread/view.js",
    "widgets.js",
];

pub fn router() -> Router<Arc<Site>> {
    let page = Html(page());
    let router = VIEWS.into_iter().fold(Router::new(), |router, view| router.route(view, get(page.clone())));
    FILES.iter().fold(router, |router, &(name, content)| {
        let media_type = match name.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        router.route(&format!("/assets/{name}"), get(([(CONTENT_TYPE, media_type)], content)))
    })
}

/// With the tools' names, and with every module named up front so that the browser fetches them all at once.
fn page() -> String {
    let tools: Vec<_> = adapters::ALL.iter().map(|tool| format!("{}={}", tool.id(), tool.name())).collect();
    let modules = FILES.iter().filter(|(name, _)| name.ends_with(".js"));
    let preloads: String =
        modules.map(|(name, _)| format!(r#"<link rel="modulepreload" href="/assets/{name}">"#)).collect();
    include_str!("assets/index.html").replace("TOOL_NAMES", &tools.join(",")).replace("<!-- MODULES -->", &preloads)
}
