//! The change feed and worker wake-ups, over NATS JetStream.
//!
//! PostgreSQL stays the truth: the feed trails the log, and no write waits for it.

use std::time::Duration;

use anyhow::{Context as _, Result};
use async_nats::{
    ConnectOptions, HeaderMap,
    header::NATS_MESSAGE_ID,
    jetstream::{self, consumer, stream},
};
use futures_util::StreamExt;
use kith_service::{FeedPosition, Kith};
use tokio::time::sleep;

const EVENT_STREAM: &str = "KITH_EVENTS";
const WAKE_STREAM: &str = "KITH_WAKE";
const WAKE_SUBJECT: &str = "kith.wake";
const RETRY: Duration = Duration::from_secs(1);
/// Writes closer together than this share one wake-up.
const WAKE_PAUSE: Duration = Duration::from_millis(20);

pub struct Feed {
    jetstream: jetstream::Context,
    kith: Kith,
}

impl Feed {
    /// Returns at once, whether or not NATS is up.
    pub async fn connect(url: &str, kith: Kith) -> Result<Feed> {
        let address = url::Url::parse(url).ok().context("--nats-url must be a nats:// URL")?;
        let decoded = |part: &str| {
            let pair = format!("={}", part.replace('+', "%2B"));
            url::form_urlencoded::parse(pair.as_bytes())
                .map(|(_, value)| value.into_owned())
                .collect::<String>()
        };
        let options = ConnectOptions::new().name("kith").retry_on_initial_connect();
        let options = match (address.username(), address.password()) {
            ("", _) => options,
            (token, None) => options.token(decoded(token)),
            (user, Some(password)) => options.user_and_password(decoded(user), decoded(password)),
        };
        let mut jetstream = jetstream::new(
            options.connect(url).await.ok().context("--nats-url must be a nats:// URL")?,
        );
        jetstream.set_timeout(2 * RETRY);
        Ok(Feed { jetstream, kith })
    }

    /// Publishes every envelope in order, at least once. Never returns.
    pub async fn publish(&self) {
        persist("publishing the feed", || self.publish_until_failure()).await;
    }

    async fn publish_until_failure(&self) -> Result<()> {
        let name = EVENT_STREAM.into();
        let subjects = vec!["kith.events.*".into()];
        self.jetstream
            .get_or_create_stream(stream::Config { name, subjects, ..Default::default() })
            .await?;
        let mut alarm = self.kith.alarm();
        loop {
            let mut behind = self.kith.feed_positions().await?;
            behind.retain(|feed| feed.published < feed.head);
            for feed in &behind {
                self.publish_some(*feed).await?;
            }
            if behind.is_empty() {
                alarm.wait().await;
            }
        }
    }

    async fn publish_some(
        &self,
        FeedPosition { space, published, .. }: FeedPosition,
    ) -> Result<()> {
        let envelopes = self.kith.envelopes_after(space, published).await?.body;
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
        Ok(self.kith.mark_published(space, Some(published), reached).await?)
    }

    async fn wake_stream(&self) -> Result<stream::Stream> {
        let name = WAKE_STREAM.into();
        let subjects = vec![WAKE_SUBJECT.into()];
        let storage = stream::StorageType::Memory;
        let config =
            stream::Config { name, subjects, storage, max_messages: 1, ..Default::default() };
        Ok(self.jetstream.get_or_create_stream(config).await?)
    }

    /// Tells the workers whenever this process has written. Never returns.
    pub async fn announce(&self) {
        persist("waking workers", || async {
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

    /// Wakes this process's jobs and streams whenever any has written. Never returns.
    pub async fn listen(&self) {
        persist("listening for writes", || async {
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

/// Starts `work` again whenever it fails, and says so once for each new reason.
async fn persist<F: Future<Output = Result<()>>>(what: &str, work: impl Fn() -> F) {
    let mut last_said = String::new();
    loop {
        if let Err(error) = work().await.map_err(|error| error.to_string())
            && error != last_said
        {
            tracing::warn!(%error, "{what} failed, and will be tried again");
            last_said = error;
        }
        sleep(RETRY).await;
    }
}
