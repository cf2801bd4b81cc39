//! Downloading one file of a model into the Hugging Face cache.
//!
//! The `hf-hub` crate gives the cache's layout, but its downloaders are not used. That of version
//! 0.5 fails on mirrors that send a file's commit only in reply to HEAD, and version 1 brings 75
//! further crates.

use std::{env, fs, io::Write, time::Duration};

use hf_hub::Cache;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::{Client, ClientBuilder, redirect::Policy};
use tempfile::NamedTempFile;

const DEFAULT_HUB_URL: &str = "https://huggingface.co";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// This is long, because a mirror may have to fetch the file itself before it sends the first byte.
const READ_TIMEOUT: Duration = Duration::from_secs(300);

/// Any failure of the network or the disk. The caller only shows its text.
pub type DownloadError = Box<dyn std::error::Error + Send + Sync>;

#[expect(deprecated, reason = "the rest of Kith uses ring too, and it builds with no CMake")]
fn client() -> ClientBuilder {
    _ = tokio_rustls::rustls::crypto::ring::default_provider().install_default();
    Client::builder().connect_timeout(CONNECT_TIMEOUT).read_timeout(READ_TIMEOUT)
}

/// The commit that a file's URL resolves to, which names its folder in the cache. The hub gives it
/// in a header before it redirects to its storage. So only redirects on the same host are followed,
/// which is how the hub answers for a repository that was renamed.
async fn commit_of(url: &str) -> Result<String, DownloadError> {
    let within_the_hub = Policy::custom(|attempt| {
        let is_renamed =
            attempt.previous().len() < 5 && attempt.url().host() == attempt.previous()[0].host();
        if is_renamed { attempt.follow() } else { attempt.stop() }
    });
    let reply =
        client().redirect(within_the_hub).build()?.head(url).send().await?.error_for_status()?;
    let commit = reply.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
    let commit = commit.filter(|commit| commit.bytes().all(|byte| byte.is_ascii_hexdigit()));
    Ok(commit.ok_or("the server is not a Hugging Face hub")?.to_owned())
}

/// Downloads one file from the hub, or from the mirror that `HF_ENDPOINT` names. The file appears
/// in the cache only once it is whole, so an interruption leaves nothing broken.
pub async fn into_cache(cache: &Cache, model: &str, file: &str) -> Result<(), DownloadError> {
    let hub = env::var("HF_ENDPOINT").unwrap_or(DEFAULT_HUB_URL.into());
    let url = format!("{}/{model}/resolve/main/{file}", hub.trim_end_matches('/'));
    let commit = commit_of(&url).await?;
    let repository = cache.model(model.to_owned());
    let path = repository.pointer_path(&commit).join(file);
    let folder = path.parent().ok_or("the cache has no folder")?;
    fs::create_dir_all(folder)?;
    let mut partial = NamedTempFile::new_in(folder)?;
    let mut reply = client().build()?.get(&url).send().await?.error_for_status()?;
    let bar = ProgressBar::new(reply.content_length().unwrap_or_default())
        .with_style(ProgressStyle::with_template(
            "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left",
        )?)
        .with_message(file.to_owned())
        .with_finish(ProgressFinish::AndClear);
    while let Some(chunk) = reply.chunk().await? {
        partial.write_all(&chunk)?;
        bar.inc(chunk.len() as u64);
    }
    partial.persist(&path)?;
    Ok(repository.create_ref(&commit)?)
}
