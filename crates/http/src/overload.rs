//! Turning requests away at once when too many, or too many large ones, are in progress.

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

/// Smaller bodies are bounded by the count of requests, so large ones cannot crowd them out.
const SMALL_BYTES: u64 = 64 * 1024;

#[derive(Clone)]
pub struct Room {
    requests: Arc<Semaphore>,
    bytes: Arc<Semaphore>,
}

impl Default for Room {
    fn default() -> Room {
        Room {
            requests: Semaphore::new(limits::REQUESTS).into(),
            bytes: Semaphore::new(limits::BODIES_MEBIBYTES << 20).into(),
        }
    }
}

pub async fn shed(
    State(room): State<Room>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    // An upload goes to disk as it arrives.
    let is_held = !request.uri().path().ends_with("/uploads");
    let most = limits::BODY_BYTES as u64;
    let size = request.body().size_hint().upper().unwrap_or(most).min(4 * most);
    let bytes = if is_held && size > SMALL_BYTES { size as u32 } else { 0 };
    let places = room.requests.try_acquire().ok().zip(room.bytes.try_acquire_many(bytes).ok());
    let _places = places.ok_or(Error::Overloaded)?;
    Ok(next.run(request).await)
}
