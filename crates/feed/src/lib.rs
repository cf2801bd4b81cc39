//! The change feed and worker wake-ups, over NATS JetStream.
//!
//! The feed publishes each event's envelope, which holds no content, after the event is committed.
//! No write waits for it, so an outage of NATS only delays it. A wake-up is an empty message that
//! tells the other Kith processes to look for new events.

use std::{convert::Infallible, time::Duration};

use anyhow::{Context as _, Result};
use async_nats::{
    ConnectOptions, HeaderMap,
    header::NATS_MESSAGE_ID,
    jetstream::{self, consumer, stream},
};
use backon::{ConstantBuilder, Retryable};
use futures_util::StreamExt;
use kith_service::{FeedPosition, Kith};
use tokio::time::sleep;

const EVENT_STREAM: &str = "KITH_EVENTS";
const WAKE_STREAM: &str = "KITH_WAKE";
const WAKE_SUBJECT: &str = "kith.wake";
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// Writes closer together than this share one wake-up.
const WAKE_PAUSE: Duration = Duration::from_millis(20);

/// One process's connection to NATS.
pub struct Feed {
    jetstream: jetstream::Context,
    kith: Kith,
}

impl Feed {
    /// Connects in the background, so it returns at once even if NATS is down. The URL may carry a
    /// token, or a user and password.
    pub async fn connect(url: &str, kith: Kith) -> Result<Feed> {
        let address = url::Url::parse(url).ok().context("--nats-url must be a nats:// URL")?;

        let options = ConnectOptions::new().name("kith").retry_on_initial_connect();
        let options = match (address.username(), address.password()) {
            ("", _) => options,
            (token, None) => options.token(percent_decode(token)),
            (user, Some(password)) => {
                options.user_and_password(percent_decode(user), percent_decode(password))
            }
        };
        let mut jetstream = jetstream::new(
            options.connect(url).await.ok().context("--nats-url must be a nats:// URL")?,
        );
        jetstream.set_timeout(2 * RETRY_DELAY);
        Ok(Feed { jetstream, kith })
    }

    /// Publishes every envelope in order, at least once. Never returns.
    pub async fn publish(&self) {
        retry_forever("publishing the feed", || self.publish_until_failure()).await;
    }

    /// Publishes for each space whose log is ahead of its feed, and waits for a write when none is.
    async fn publish_until_failure(&self) -> Result<Infallible> {
        let name = EVENT_STREAM.into();
        let subjects = vec!["kith.events.*".into()];
        self.jetstream
            .get_or_create_stream(stream::Config { name, subjects, ..Default::default() })
            .await?;
        let mut alarm = self.kith.alarm();
        loop {
            let mut behind = self.kith.audit.feed_positions().await?;
            behind.retain(|feed| feed.published < feed.head);
            for feed in &behind {
                self.publish_batch(*feed).await?;
            }
            if behind.is_empty() {
                alarm.wait().await;
            }
        }
    }

    /// Publishes the next envelopes of one space, and then stores the position that was reached.
    /// The message id lets JetStream drop an envelope that is sent twice.
    async fn publish_batch(
        &self,
        FeedPosition { space, published, .. }: FeedPosition,
    ) -> Result<()> {
        let envelopes = self.kith.audit.envelopes_after(space, published).await?.body;
        for envelope in &envelopes {
            let mut headers = HeaderMap::new();
            headers.insert(
                NATS_MESSAGE_ID,
                format!("{space}:{}:{}", envelope.epoch, envelope.position),
            );
            let payload = serde_json::to_vec(envelope)?.into();
            // Each is acknowledged before the next is sent, so a failure cannot leave a gap.
            self.jetstream
                .publish_with_headers(format!("kith.events.{space}"), headers, payload)
                .await?
                .await?;
        }
        let reached = envelopes.last().map_or(published, |last| last.position);
        Ok(self.kith.audit.mark_published(space, Some(published), reached).await?)
    }

    /// The stream of wake-ups, which is created if need be. It keeps only the latest one, in
    /// memory.
    async fn wake_stream(&self) -> Result<stream::Stream> {
        let name = WAKE_STREAM.into();
        let subjects = vec![WAKE_SUBJECT.into()];
        let storage = stream::StorageType::Memory;
        let config =
            stream::Config { name, subjects, storage, max_messages: 1, ..Default::default() };
        Ok(self.jetstream.get_or_create_stream(config).await?)
    }

    /// Publishes a wake-up at the start, and then whenever this process has written. Never returns.
    pub async fn announce(&self) {
        retry_forever("waking workers", || async {
            let mut writes = self.kith.own_writes();
            self.wake_stream().await?;
            loop {
                self.jetstream.publish(WAKE_SUBJECT, "".into()).await?.await?;
                sleep(WAKE_PAUSE).await;
                writes.wait_for_news().await;
            }
        })
        .await;
    }

    /// Wakes this process's jobs and event streams whenever any process announces a write. Never
    /// returns.
    pub async fn listen(&self) {
        retry_forever("listening for writes", || async {
            let consumer = self
                .wake_stream()
                .await?
                .create_consumer(consumer::pull::OrderedConfig::default())
                .await?;
            let mut wakes = consumer.messages().await?;
            loop {
                wakes.next().await.context("the subscription ended")??;
                self.kith.wake();
            }
        })
        .await;
    }
}

/// Decodes the `%XX` escapes in the user name or password of a URL. A `+` stays a `+`.
fn percent_decode(part: &str) -> String {
    let pair = format!("={}", part.replace('+', "%2B"));
    url::form_urlencoded::parse(pair.as_bytes()).map(|(_, value)| value.into_owned()).collect()
}

/// Starts `work` again one `RETRY_DELAY` after each failure. A failure is logged only if its
/// message differs from the one before, so that a long outage does not fill the log.
async fn retry_forever<F: Future<Output = Result<Infallible>>>(what: &str, work: impl Fn() -> F) {
    let mut last_logged = String::new();
    let log_failure = |error: &anyhow::Error, _delay| {
        let error = error.to_string();
        if error != last_logged {
            tracing::warn!(%error, "{what} failed, and will be tried again");
            last_logged = error;
        }
    };
    let schedule = ConstantBuilder::new().with_delay(RETRY_DELAY).without_max_times();
    _ = work.retry(schedule).sleep(sleep).notify(log_failure).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_percent_decoded() {
        let check = |part, expected| assert_eq!(percent_decode(part), expected);
        check("plain", "plain");
        check("p%40ss%2Fword", "p@ss/word");
        check("a+b", "a+b");
    }
}
