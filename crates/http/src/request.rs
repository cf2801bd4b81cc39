//! Extractors: the caller, the parameters that all reads share, and a write with its key.

use std::str::FromStr;

use axum::{
    extract::{FromRequest, FromRequestParts, RawPathParams, Request},
    http::{HeaderMap, StatusCode, header, request::Parts},
};
use kith_domain::{Id, Position, Refusal, Scope, Sensitivity, command::Command, limits};
use kith_service::{Admission, Caller, Error, Idempotency, Kith, Known, Listing, Moment};
use serde::{Deserialize, de::DeserializeOwned};
use url::form_urlencoded;
use utoipa::IntoParams;

use crate::{
    body,
    error::ApiError,
    reply::{self, Reply},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MomentParams {
    /// The most sensitive records to show, clamped to the token's ceiling.
    #[param(inline)]
    ceiling: Sensitivity,
    /// What was true then. By default the knowledge cutoff's time, or else now.
    as_of: Option<String>,
    /// What Kith knew then.
    known_at: Option<String>,
    /// What Kith knew at this log position.
    known_position: Option<i64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageParams {
    #[param(minimum = 1, maximum = 100, default = 50)]
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct WriteParams {
    /// The most sensitive records to touch; the token's ceiling by default.
    #[param(inline)]
    ceiling: Option<Sensitivity>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoParams {}

/// The pairs of a query string that nothing has taken yet.
struct Query(Vec<(String, String)>);

impl Query {
    fn of(parts: &Parts) -> Query {
        Query(
            form_urlencoded::parse(parts.uri.query().unwrap_or("").as_bytes())
                .into_owned()
                .collect(),
        )
    }

    fn take<T: DeserializeOwned>(&mut self, names: &[&str]) -> Result<T, Refusal> {
        Query(self.0.extract_if(.., |(name, _)| names.contains(&name.as_str())).collect()).rest()
    }

    fn rest<T: DeserializeOwned>(self) -> Result<T, Refusal> {
        let text = form_urlencoded::Serializer::new(String::new()).extend_pairs(self.0).finish();
        let pairs = serde_html_form::Deserializer::from_bytes(text.as_bytes());
        serde_path_to_error::deserialize(pairs).map_err(body::explain)
    }
}

/// Parses an optional parameter. A `+` that was sent unescaped arrives as a space, and is put back.
pub fn parsed<T>(field: &str, text: &Option<String>) -> Result<Option<T>, Refusal>
where
    T: FromStr<Err = &'static str>,
{
    let parse = |text: &String| text.parse().or_else(|_| text.replace(' ', "+").parse());
    text.as_ref().map(parse).transpose().map_err(|problem| Refusal::invalid(field, problem))
}

impl MomentParams {
    fn moment(&self) -> Result<Moment, Refusal> {
        let known = match (parsed("known_at", &self.known_at)?, self.known_position) {
            (Some(_), Some(_)) => {
                return Err(Refusal::invalid("known_position", "cannot be given with `known_at`"));
            }
            (time, position) => time.map(Known::At).or(position.map(Position).map(Known::Position)),
        };
        Ok(Moment { as_of: parsed("as_of", &self.as_of)?, known, ceiling: self.ceiling })
    }
}

pub async fn caller(headers: &HeaderMap, kith: &Kith) -> Result<Caller, Error> {
    let token = (headers.get(header::AUTHORIZATION))
        .and_then(|value| value.to_str().ok()?.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or(Error::Unauthenticated)?;
    let space = headers.get("kith-space").map(|name| String::from_utf8_lossy(name.as_bytes()));
    kith.authenticate(token.1.trim(), space.as_deref()).await
}

/// Imports give way to requests, but not to those that only watch or steer them.
fn note(parts: &Parts, kith: &Kith) {
    if !parts.uri.path().starts_with("/v1/people/imports") {
        kith.note_request(!parts.method.is_safe());
    }
}

/// The ids in the path, in order.
#[derive(Clone, Copy)]
pub struct PathIds(pub [Id; 2]);

async fn path_ids(parts: &mut Parts) -> Result<PathIds, Refusal> {
    let mut ids = [Id::NIL; 2];
    let raw = RawPathParams::from_request_parts(parts, &()).await;
    let raw = raw.map_err(|_| Refusal::invalid("id", "must be a UUID"))?;
    for (id, (name, text)) in ids.iter_mut().zip(&raw) {
        *id = text.parse().map_err(|problem| Refusal::invalid(name, problem))?;
    }
    Ok(PathIds(ids))
}

/// A read of one thing.
pub struct Read<P = NoParams> {
    pub kith: Kith,
    pub caller: Caller,
    pub moment: Moment,
    pub ids: PathIds,
    pub params: P,
    _turn: Admission,
}

impl<P: DeserializeOwned> Read<P> {
    async fn of(parts: &mut Parts, kith: &Kith, mut query: Query) -> Result<Self, ApiError> {
        let caller = caller(&parts.headers, kith).await?;
        note(parts, kith);
        let ids = path_ids(parts).await?;
        let shared: MomentParams =
            query.take(&["ceiling", "as_of", "known_at", "known_position"])?;
        Ok(Read {
            _turn: kith.admit(&caller).await?,
            kith: kith.clone(),
            caller,
            moment: shared.moment()?,
            ids,
            params: query.rest()?,
        })
    }

    pub fn id(&self) -> Id {
        self.ids.0[0]
    }
}

impl<P: DeserializeOwned> FromRequestParts<Kith> for Read<P> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, kith: &Kith) -> Result<Self, ApiError> {
        Read::of(parts, kith, Query::of(parts)).await
    }
}

/// A read of a page.
pub struct List<P = NoParams>(pub Read<P>, pub Listing);

impl<P: DeserializeOwned> FromRequestParts<Kith> for List<P> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, kith: &Kith) -> Result<Self, ApiError> {
        let mut query = Query::of(parts);
        let page = query.take::<PageParams>(&["limit", "cursor"]);
        let read = Read::of(parts, kith, query).await?;
        let PageParams { limit, cursor } = page?;
        let cursor = cursor.filter(|cursor| !cursor.is_empty());
        let listing = Listing { moment: read.moment, cursor, limit };
        Ok(List(read, listing))
    }
}

/// A read whose question is in the body.
pub struct Ask<B>(pub Read, pub B);

impl<B: DeserializeOwned> FromRequest<Kith> for Ask<B> {
    type Rejection = ApiError;

    async fn from_request(request: Request, kith: &Kith) -> Result<Self, ApiError> {
        let (mut parts, body) = request.into_parts();
        let read = Read::from_request_parts(&mut parts, kith).await?;
        Ok(Ask(read, body::parse(&body::read(&parts.headers, body).await?)?.0))
    }
}

/// The same, of the present only. Its ceiling is the token's unless it names one.
pub struct AskNow<B> {
    pub kith: Kith,
    pub caller: Caller,
    pub body: B,
    _turn: Admission,
}

impl<B: DeserializeOwned> FromRequest<Kith> for AskNow<B> {
    type Rejection = ApiError;

    async fn from_request(request: Request, kith: &Kith) -> Result<Self, ApiError> {
        let (parts, body) = request.into_parts();
        let caller = caller(&parts.headers, kith).await?;
        kith.note_request(false);
        let WriteParams { ceiling } = Query::of(&parts).rest()?;
        let bytes = body::read(&parts.headers, body).await?;
        Ok(AskNow {
            _turn: kith.admit(&caller).await?,
            kith: kith.clone(),
            caller: caller.clamped(ceiling.unwrap_or(caller.ceiling)),
            body: body::parse(&bytes)?.0,
        })
    }
}

pub struct Write<B> {
    pub kith: Kith,
    pub caller: Caller,
    pub idempotency: Idempotency,
    /// The id in the path, if there is one.
    pub id: Id,
    pub body: B,
}

impl<B> Write<B> {
    pub async fn submit(self, status: StatusCode, command: impl FnOnce(B) -> Command) -> Reply {
        let written = self.kith.write(&self.caller, Some(self.idempotency), command(self.body));
        reply::with_status(status, written.await)
    }
}

impl<B: DeserializeOwned> FromRequest<Kith> for Write<B> {
    type Rejection = ApiError;

    async fn from_request(request: Request, kith: &Kith) -> Result<Self, ApiError> {
        let (mut parts, body) = request.into_parts();
        let caller = caller(&parts.headers, kith).await?;
        caller.require(Scope::PeopleWrite)?;
        note(&parts, kith);
        let bytes = body::read(&parts.headers, body).await?;
        let WriteParams { ceiling } = Query::of(&parts).rest()?;
        let key = idempotency_key(&parts.headers)?;
        let id = path_ids(&mut parts).await?.0[0];
        let (body, canonical) = body::parse(if bytes.is_empty() { b"{}" } else { &bytes })?;
        let request = format!("{} {} {canonical}", parts.method, parts.uri.path()).into_bytes();
        let caller = caller.clamped(ceiling.unwrap_or(caller.ceiling));
        Ok(Write {
            kith: kith.clone(),
            caller,
            idempotency: Idempotency { key, request },
            id,
            body,
        })
    }
}

pub fn idempotency_key(headers: &HeaderMap) -> Result<String, Refusal> {
    let most = limits::IDEMPOTENCY_KEY_CHARS;
    let key = headers.get("idempotency-key").ok_or(Refusal::required("Idempotency-Key"))?;
    let key = key.to_str().ok().filter(|key| (1..=most).contains(&key.len()));
    let problem = || format!("must be from 1 to {most} ASCII characters");
    key.map(str::to_owned).ok_or_else(|| Refusal::invalid("Idempotency-Key", problem()))
}
