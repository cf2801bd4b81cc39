//! Serves the People browser: its files, which are compiled into the binary, and its sign-in. The
//! page gets all its data from the `/v1` API.

mod session;

use axum::{
    Router,
    http::header::{self, HeaderName},
    middleware,
    routing::{get, post},
};
use kith_service::Kith;

/// The content security policy. It forbids inline scripts and styles, anything from another host,
/// and turning a string into markup, so stored text cannot run as code.
const CONTENT_SECURITY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/// Expands to the name and the contents of each listed file in `assets`.
macro_rules! assets {
    ($($name:literal)+) => { [$(($name, include_str!(concat!("../assets/", $name)))),+] };
}

/// Adds the page at `/` and the sign-in at `/session` to an API, and makes the API accept a
/// browser's session in place of a token.
pub fn around(api: Router, kith: Kith) -> Router {
    let files = assets!(
        "index.html" "icon.svg" "style.css" "api.js" "app.js" "audit.js" "claims.js" "conflicts.js"
        "dialogs.js" "directory.js"
        "dom.js" "forget.js" "history.js" "identity.js" "imports.js" "loading.js" "memory.js" "notes.js" "person.js"
        "pictures.js" "route.js" "signin.js" "source.js" "surroundings.js" "words.js"
    );
    let page = files.into_iter().fold(Router::new(), |page, (name, text)| {
        let path = if name == "index.html" { "/".into() } else { format!("/assets/{name}") };
        page.route(&path, get(async move || (asset_headers(name), text)))
    });
    let sessions =
        Router::new().route("/session", post(session::begin).delete(session::end)).with_state(kith);
    api.layer(middleware::map_request(session::authorize_from_session)).merge(page).merge(sessions)
}

/// The response headers for the asset with this file name.
fn asset_headers(name: &str) -> [(HeaderName, &'static str); 5] {
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-cache"),
    ]
}
