//! The background jobs, which `kith worker` runs alone and `kith serve` beside the API.

use std::{future::pending, time::Duration};

use anyhow::Result;
use kith_feed::Feed;
use tokio::signal::unix::{SignalKind, signal};

use super::Session;
use crate::{cli::Background, cluster::Cluster};

/// Resolves on SIGINT or SIGTERM. The handlers are in place as soon as this returns.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

async fn maybe(work: Option<impl Future<Output = ()>>) {
    match work {
        Some(work) => work.await,
        None => pending().await,
    }
}

pub struct Upkeep<'a> {
    session: &'a Session<'a>,
    settings: &'a Background,
    cluster: Option<&'a Cluster>,
    feed: Option<Feed>,
}

impl<'a> Upkeep<'a> {
    pub async fn new(
        session: &'a Session<'a>,
        settings: &'a Background,
        cluster: Option<&'a Cluster>,
    ) -> Result<Self> {
        let feed = match &settings.nats_url {
            Some(url) => Some(Feed::connect(url, session.kith.clone()).await?),
            None => None,
        };
        Ok(Upkeep { session, settings, cluster, feed })
    }

    /// Keeps the private database and the link to NATS going, and with `jobs` the jobs, until `stop`.
    pub async fn run_until(&self, stop: impl Future<Output = ()>, jobs: bool) {
        let kith = &self.session.kith;
        let feed = self.feed.as_ref();
        let interval = Duration::from_secs(self.settings.dedupe_every);
        let forms = jobs && !self.settings.disable_people;
        tokio::select! {
            () = stop => {}
            () = self.session.cli.embedding_model.keep_up(kith, jobs) => {}
            () = maybe(self.cluster.map(Cluster::watch)) => {}
            () = maybe(feed.map(Feed::announce)) => {}
            () = maybe(feed.map(Feed::listen)) => {}
            () = maybe(jobs.then(|| kith.under_lease("cleanup", || kith.clean_up_forever()))) => {}
            () = maybe(forms.then(|| kith.under_lease("import", || kith.import_forever()))) => {}
            () = maybe((forms && kith.has_model()).then(|| kith.under_lease("extraction", || kith.extract_forever()))) => {}
            () = maybe(forms.then(|| kith.under_lease("dedupe", || kith.dedupe_every(interval)))) => {}
            () = maybe(feed.filter(|_| jobs).map(|feed| kith.under_lease("feed", || feed.publish()))) => {}
        }
        kith.release_leases().await;
    }
}

pub async fn run(
    session: &Session<'_>,
    settings: &Background,
    cluster: Option<&Cluster>,
) -> Result<()> {
    let stop = stop_signal()?;
    let upkeep = Upkeep::new(session, settings, cluster).await?;
    session.print(&serde_json::json!({ "working": true }), |lines, _| {
        lines.add("Kith's worker is running")
    })?;
    upkeep.run_until(stop, true).await;
    Ok(())
}
