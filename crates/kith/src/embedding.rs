//! Loads the embedding model that `--embedding-model` names, and makes vectors with it. If the
//! model cannot be loaded, search goes on by words alone.

use std::{future::pending, str::FromStr, time::Duration};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use kith_domain::Id;
use kith_embedding::ModelName;
use kith_service::Kith;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// The value of `--embedding-model`.
#[derive(Clone, Debug)]
pub enum ModelChoice {
    Off,
    Use(ModelName),
}

impl FromStr for ModelChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "off" { Ok(ModelChoice::Off) } else { text.parse().map(ModelChoice::Use) }
    }
}

/// Tells the service to stop waiting for a model, and tells the user why there is none.
fn fall_back_to_words(kith: &Kith, error: impl std::fmt::Display) {
    kith.recall.expect_embedding_model(false);
    eprintln!(
        "kith: search goes by words alone, because there is no embedding model: {}",
        crate::output::escape_for_terminal(&error.to_string())
    );
}

impl ModelChoice {
    /// Whether a model was chosen, even if it is not loaded yet.
    pub fn is_on(&self) -> bool {
        matches!(self, ModelChoice::Use(_))
    }

    /// Loads the model only if its files are already on this machine. A command that answers once
    /// and exits uses this: a download would not help it, since no vectors have been made with a
    /// model that was never here.
    pub async fn load_if_present(&self, kith: &Kith) {
        if let ModelChoice::Use(name) = self
            && let Ok(files) = name.files()
            && let Err(error) = kith.recall.use_embedding_model(files).await
        {
            fall_back_to_words(kith, error);
        }
    }

    /// Downloads the model if need be, and loads it. Returns whether it is loaded.
    async fn fetch_and_load(&self, kith: &Kith) -> bool {
        let ModelChoice::Use(name) = self else { return false };
        let announce = |cache: &std::path::Path| {
            eprintln!(
                "Downloading the embedding model {name} into {}. This happens once, and none of your text is sent.",
                cache.display()
            );
        };
        let loading =
            async { kith.recall.use_embedding_model(name.download(announce).await?).await };
        loading.await.map_err(|error| fall_back_to_words(kith, error)).is_ok()
    }

    /// The background work for search in a long-running process. It fetches the model while
    /// searches are already answered by words, makes vectors if `makes_vectors` is set, and drops
    /// erased text from the index in memory. The future never ends.
    pub fn run_in_background<'a>(
        &'a self,
        kith: &'a Kith,
        makes_vectors: bool,
    ) -> impl Future<Output = ()> + 'a {
        kith.recall.expect_embedding_model(self.is_on());
        let embedding = async move {
            if self.fetch_and_load(kith).await && makes_vectors {
                kith.recall.embed_forever().await;
            }
            pending::<()>().await;
        };
        async move {
            tokio::join!(embedding, kith.recall.drop_erased_from_memory_forever());
        }
    }

    /// Makes the vectors that a space lacks, or waits for the worker that is making them. `stop`
    /// ends it early, and loses nothing.
    pub async fn embed_space(
        &self,
        kith: &Kith,
        space: Id,
        stop: impl Future<Output = ()>,
    ) -> Result<()> {
        let embedding = async {
            if !self.fetch_and_load(kith).await {
                return Ok(());
            }
            kith.erasure.clean_up(space).await?;
            tokio::select! {
                () = kith.recall.embed_forever() => Ok(()),
                watched = watch_until_embedded(kith, space) => watched,
            }
        };
        let result = tokio::select! {
            result = embedding => result,
            () = stop => {
                eprintln!("Stopped. All is found by its words already, and `kith serve`, `worker` or `mcp` makes the remaining vectors.");
                Ok(())
            }
        };
        kith.release_leases().await;
        result
    }
}

/// Shows a progress bar until no passage of the space is waiting for a vector.
async fn watch_until_embedded(kith: &Kith, space: Id) -> Result<()> {
    let template =
        "embedding {wide_bar} {pos}/{len} passages, {eta} left (Ctrl-C leaves the rest for later)";
    let mut pending = kith.recall.pending_vectors(space).await? as u64;
    let bar = ProgressBar::new(pending).with_style(ProgressStyle::with_template(template)?);
    while pending > 0 {
        bar.set_position(bar.length().unwrap_or_default().saturating_sub(pending));
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        pending = kith.recall.pending_vectors(space).await? as u64;
    }
    bar.finish_and_clear();
    Ok(())
}
