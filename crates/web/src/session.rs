//! A session's secret has two halves: one in a cookie that no script can read, and one that only
//! this origin's scripts hold and must send as a header. A forged request lacks the second, and so
//! does another server on the same host, which the browser also sends the cookie to.

use axum::{
    Json,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use kith_domain::limits;
use kith_service::{Error, Kith, SESSION_PREFIX};

const CSRF: &str = "kith-csrf";

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Cookies are shared by all ports of a host, so each port has a name of its own.
fn cookie_name(headers: &HeaderMap) -> String {
    let port = text(headers, "host").and_then(|host| host.rsplit_once(':')?.1.parse::<u16>().ok());
    format!("kith_{}", port.unwrap_or(0))
}

fn whole_secret(headers: &HeaderMap) -> Option<String> {
    let csrf = text(headers, CSRF)?;
    let name = cookie_name(headers);
    let cookies = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
    let mut pairs =
        cookies.flat_map(|line| line.split(';')).filter_map(|pair| pair.trim().split_once('='));
    pairs.find(|pair| pair.0 == name).map(|(_, half)| format!("{SESSION_PREFIX}{half}.{csrf}"))
}

fn set_cookie(headers: &HeaderMap, value: &str, days: usize) -> [(header::HeaderName, String); 2] {
    let secure = if text(headers, "origin").is_some_and(|origin| origin.starts_with("https:")) {
        "; Secure"
    } else {
        ""
    };
    let cookie = format!(
        "{}={value}; Path=/; HttpOnly; SameSite=Strict; Max-Age={}{secure}",
        cookie_name(headers),
        days * 86_400
    );
    [(header::SET_COOKIE, cookie), (header::CACHE_CONTROL, "no-store".into())]
}

fn status_of(error: Error) -> StatusCode {
    if matches!(error, Error::Unauthenticated) {
        StatusCode::UNAUTHORIZED
    } else {
        StatusCode::SERVICE_UNAVAILABLE
    }
}

pub async fn as_token(mut request: Request) -> Request {
    let bearer = whole_secret(request.headers())
        .and_then(|whole| HeaderValue::try_from(format!("Bearer {whole}")).ok());
    request.headers_mut().extend(bearer.map(|bearer| (header::AUTHORIZATION, bearer)));
    request
}

/// The link's code or the token comes in a header, which no other site's form can set.
pub async fn begin(State(kith): State<Kith>, headers: HeaderMap) -> Result<Response, StatusCode> {
    let given = text(&headers, "kith-sign-in").ok_or(StatusCode::UNAUTHORIZED)?;
    let [cookie, csrf] = kith.sign_in(given).await.map_err(status_of)?;
    Ok((
        set_cookie(&headers, &cookie, limits::SESSION_DAYS),
        Json(serde_json::json!({ "csrf": csrf })),
    )
        .into_response())
}

pub async fn end(State(kith): State<Kith>, headers: HeaderMap) -> Result<Response, StatusCode> {
    kith.sign_out(&whole_secret(&headers).ok_or(StatusCode::UNAUTHORIZED)?)
        .await
        .map_err(status_of)?;
    Ok((StatusCode::NO_CONTENT, set_cookie(&headers, "", 0)).into_response())
}
