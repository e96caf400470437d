//! Messages' Markdown, made harmless: as a `tree` for the web UI, and as a document in Markdown or in HTML.

pub mod export;
mod faithful;
pub mod html;
pub mod tree;

use pulldown_cmark::Options;
use schema::Kind;

use crate::store::messages::Message;

const DIALECT: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);

const LINK_SCHEMES: [&str; 3] = ["http:", "https:", "mailto:"];

/// Whether the message was written as Markdown.
pub fn is_prose(message: &Message) -> bool {
    matches!(message.kind, Kind::User | Kind::Assistant | Kind::Reasoning | Kind::Summary)
        || message.action.as_deref() == Some("plan")
}

/// Whether the address names a scheme other than the web's and mail's, such as `javascript:`.
fn has_foreign_scheme(address: &str) -> bool {
    address.split(['/', '?', '#']).next().is_some_and(|start| start.contains(':')) && !is_link(address)
}

fn is_link(address: &str) -> bool {
    LINK_SCHEMES
        .iter()
        .any(|scheme| address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)))
}
