//! Refuses the requests that a page of another site makes a browser send.

use axum::http::{HeaderMap, StatusCode, header};
use url::{Host, Url};

use crate::error::ApiError;

/// Whether `origin` is a page of this server, which is so if it names the same host as the `Host`
/// header.
///
/// Under plain HTTP that host must also be an IP address or `localhost`, because anyone can point a
/// domain of their own at this machine (DNS rebinding).
fn is_own_origin(origin: &str, host: &str) -> bool {
    let Ok(url) = Url::parse(origin) else { return false };
    let is_domain_name = matches!(url.host(), Some(Host::Domain(name)) if name != "localhost");
    let is_same_host =
        origin.split_once("://").is_some_and(|(_, own)| own.eq_ignore_ascii_case(host));
    is_same_host && (url.scheme() == "https" || !is_domain_name)
}

/// Refuses a request whose `Origin` is foreign. A request with no `Origin`, as programs other than
/// browsers send it, passes.
pub fn check(headers: &HeaderMap) -> Result<(), ApiError> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match text(header::ORIGIN) {
        Some(origin) if !is_own_origin(origin, text(header::HOST).unwrap_or_default()) => {
            let message = "a page of another site may not call this server";
            Err(ApiError::new(StatusCode::FORBIDDEN, "foreign_origin", message)
                .with_field("Origin"))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_page_of_this_server_is_its_own() {
        for (origin, host, expected) in [
            ("http://127.0.0.1:7410", "127.0.0.1:7410", true),
            ("http://localhost:7410", "localhost:7410", true),
            ("https://kith.example.org", "kith.example.org", true),
            ("http://localhost:3000", "localhost:7410", false),
            ("https://other.example", "127.0.0.1:7410", false),
            ("http://other.example:7410", "other.example:7410", false),
            ("null", "127.0.0.1:7410", false),
        ] {
            assert_eq!(is_own_origin(origin, host), expected, "{origin}");
        }
    }
}
