//! The People browser: its files, compiled in, and its sign-in. The page itself uses only `/v1`.

mod session;

use axum::{
    Router,
    http::header::{self, HeaderName},
    middleware,
    routing::{get, post},
};
use kith_service::Kith;

/// Nothing inline, nothing from another host, and no way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! assets {
    ($($name:literal)+) => { [$(($name, include_str!(concat!("../assets/", $name)))),+] };
}

/// Puts the page at `/` beside an API, whose routes then accept its sessions.
pub fn around(api: Router, kith: Kith) -> Router {
    let files = assets!(
        "index.html" "icon.svg" "style.css" "api.js" "app.js" "audit.js" "claims.js" "conflicts.js"
        "dialogs.js" "directory.js"
        "dom.js" "forget.js" "history.js" "identity.js" "imports.js" "loading.js" "memory.js" "notes.js" "person.js"
        "pictures.js" "route.js" "signin.js" "source.js" "surroundings.js" "words.js"
    );
    let page = files.into_iter().fold(Router::new(), |page, (name, text)| {
        let path = if name == "index.html" { "/".into() } else { format!("/assets/{name}") };
        page.route(&path, get(async move || (headers(name), text)))
    });
    let sessions =
        Router::new().route("/session", post(session::begin).delete(session::end)).with_state(kith);
    api.layer(middleware::map_request(session::as_token)).merge(page).merge(sessions)
}

fn headers(name: &str) -> [(HeaderName, &'static str); 5] {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-cache"),
    ]
}
