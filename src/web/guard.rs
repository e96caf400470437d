//! Keeps other sites and other accounts out.
//!
//! The token travels in a header and never in a cookie: browsers send a cookie to every port of a host, which would
//! hand it to any other account's server on this machine.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Site;
use super::failure::Failure;

/// These hosts are accepted on any port, since a tunnel may forward another one.
const LOCAL_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Trusted Types with no policy turn off `innerHTML` and the like altogether.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("x-dns-prefetch-control", "off"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

/// Refuses a foreign `Host` or `Origin`, and tells the browser to confine whatever it is sent.
pub async fn keep_local(request: Request, next: Next) -> Response {
    let host = text(&request, header::HOST).unwrap_or_default();
    let refuse = |why| Failure::new(StatusCode::FORBIDDEN, why).into_response();
    let mut response = if !is_local(host) {
        refuse("Host: only 127.0.0.1 and localhost are served")
    } else if request.headers().get(header::ORIGIN).is_some_and(|origin| *origin != format!("http://{host}")) {
        refuse("Origin: requests from other sites are refused")
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub async fn require_token(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let credentials = text(&request, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    // BLAKE3 hashes compare in constant time.
    let hash = |token: &str| blake3::hash(token.trim().as_bytes());
    if credentials
        .is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && hash(token) == hash(&site.token))
    {
        return next.run(request).await;
    }
    let why = "Authorization: send `Bearer TOKEN`, with the token from the address that `session-memory serve` printed";
    ([(header::WWW_AUTHENTICATE, "Bearer")], Failure::new(StatusCode::UNAUTHORIZED, why)).into_response()
}

fn text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}

fn is_local(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    LOCAL_HOSTS.iter().any(|local| local.eq_ignore_ascii_case(name))
}
