//! Serves `/v1/events` as a stream of server-sent events.

use std::convert::Infallible;

use axum::{
    http::{HeaderMap, header},
    response::{
        IntoResponse, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{StreamExt, stream};
use kith_domain::{Position, Refusal};
use kith_service::{Caller, EventEnvelope, Kith};

use crate::{reply::Reply, request};

/// Whether the client asks for a stream, and not for one page of JSON.
pub fn is_wanted(headers: &HeaderMap) -> bool {
    let accepted = headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
    accepted.is_some_and(|accepted| accepted.contains("text/event-stream"))
}

/// The last event that a client has seen.
#[derive(Debug, PartialEq)]
struct EventId {
    epoch: Option<i64>,
    position: Position,
}

impl EventId {
    /// Parses `EPOCH:POSITION`, or a position alone.
    fn parse(id: &str) -> Option<EventId> {
        let (epoch, position) =
            id.split_once(':').map_or((None, id), |(epoch, position)| (Some(epoch), position));
        Some(EventId {
            epoch: epoch.map(str::parse).transpose().ok()?,
            position: Position(position.parse().ok().filter(|at| *at >= 0)?),
        })
    }
}

/// Reads the `Last-Event-ID` header, which a client sends when it reconnects.
fn last_seen(headers: &HeaderMap) -> Result<Option<EventId>, Refusal> {
    let id = headers.get("last-event-id").map(|id| id.to_str().ok().and_then(EventId::parse));
    id.map(|id| id.ok_or(Refusal::invalid("Last-Event-ID", "must be the id of an event")))
        .transpose()
}

fn event(envelope: &EventEnvelope) -> Result<Event, Infallible> {
    let event = Event::default().id(format!("{}:{}", envelope.epoch, envelope.position));
    Ok(event.json_data(envelope).unwrap_or_default())
}

/// Sends every envelope after a position, and then each new one. The stream ends if the token is
/// revoked, the database is lost or the server stops, and a client then resumes from its last id.
pub async fn events(kith: Kith, caller: &Caller, headers: HeaderMap, after: Position) -> Reply {
    let EventId { epoch, position: after } =
        last_seen(&headers)?.unwrap_or(EventId { epoch: None, position: after });
    let alarm = kith.alarm();
    let position = kith.audit.follow(caller, epoch, after).await?.position;
    let batches = stream::unfold((after, alarm), move |(after, mut alarm)| {
        let kith = kith.clone();
        let headers = headers.clone();
        async move {
            while !kith.is_stopping() {
                // The token is checked again for each batch, so that revoking it ends the stream.
                let caller = request::authenticate(&headers, &kith).await.ok()?;
                let batch = kith.audit.follow(&caller, None, after).await.ok()?.body;
                if let Some(last) = batch.last().map(|last| last.position) {
                    return Some((
                        stream::iter(batch.iter().map(event).collect::<Vec<_>>()),
                        (last, alarm),
                    ));
                }
                alarm.wait().await;
            }
            None
        }
    });
    Ok((
        [("kith-position", position.0)],
        Sse::new(batches.flatten()).keep_alive(KeepAlive::default()),
    )
        .into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_id_is_a_position_with_an_optional_epoch() {
        let check = |id, expected| assert_eq!(EventId::parse(id), expected, "{id}");
        check("2:17", Some(EventId { epoch: Some(2), position: Position(17) }));
        check("17", Some(EventId { epoch: None, position: Position(17) }));
        check("-1", None);
        check("x:17", None);
    }
}
