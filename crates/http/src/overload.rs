//! Refuses requests with 503 at once when too many, or too many large ones, are in progress.

use std::sync::Arc;

use axum::{
    body::HttpBody,
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use kith_domain::limits;
use kith_service::Error;
use tokio::sync::Semaphore;

use crate::error::ApiError;

/// A body of up to this size does not count against the limit on bytes, so that large bodies cannot
/// crowd small requests out.
const SMALL_BYTES: u64 = 64 * 1024;

/// What the server can still take on: a permit for each request, and one for each byte of a large
/// body.
#[derive(Clone)]
pub struct Capacity {
    requests: Arc<Semaphore>,
    bytes: Arc<Semaphore>,
}

impl Default for Capacity {
    fn default() -> Capacity {
        Capacity {
            requests: Semaphore::new(limits::REQUESTS).into(),
            bytes: Semaphore::new(limits::BODIES_MEBIBYTES << 20).into(),
        }
    }
}

/// The middleware that holds a request's permits while it runs, and refuses it if there are not
/// enough.
pub async fn shed(
    State(capacity): State<Capacity>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    // An upload is written to disk as it arrives, so its size does not count.
    let is_buffered = !request.uri().path().ends_with("/uploads");
    let body_limit = limits::BODY_BYTES as u64;
    let size = request.body().size_hint().upper().unwrap_or(body_limit).min(4 * body_limit);
    let bytes = if is_buffered && size > SMALL_BYTES { size as u32 } else { 0 };
    let permits =
        capacity.requests.try_acquire().ok().zip(capacity.bytes.try_acquire_many(bytes).ok());
    let _permits = permits.ok_or(Error::Overloaded)?;
    Ok(next.run(request).await)
}
