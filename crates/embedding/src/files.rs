//! Finding a model's files, in a folder or in the Hugging Face cache, and downloading them.

use std::{
    env, fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use hf_hub::Cache;

use crate::{
    download,
    error::{Error, Result},
};

/// The Hugging Face repository of the model that is used unless another is chosen.
pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

const CONFIG: &str = "config.json";
const POOLING: &str = "1_Pooling/config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

/// Where a model comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelName {
    /// A folder on this machine that holds the model's files.
    Folder(PathBuf),
    /// A repository on Hugging Face, as `OWNER/NAME`.
    Hub(String),
}

impl FromStr for ModelName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if Path::new(text).is_dir() {
            return Ok(ModelName::Folder(text.into()));
        }
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match text.split_once('/') {
            Some((owner, name)) if is_name(owner) && is_name(name) => {
                Ok(ModelName::Hub(text.into()))
            }
            _ => Err("must be a Hugging Face model as OWNER/NAME, a folder that exists, or off"),
        }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ModelName::Folder(folder) => folder.display().fmt(f),
            ModelName::Hub(name) => name.fmt(f),
        }
    }
}

/// The files of a model in the layout of the sentence-transformers library.
#[derive(Debug)]
pub struct ModelFiles {
    pub(crate) name: String,
    pub(crate) config: PathBuf,
    pub(crate) pooling: PathBuf,
    pub(crate) tokenizer: PathBuf,
    pub(crate) weights: PathBuf,
}

/// The cache that the other Hugging Face clients on this machine use too.
fn cache() -> Cache {
    env::var_os("HF_HUB_CACHE").map_or_else(Cache::from_env, |folder| Cache::new(folder.into()))
}

impl ModelName {
    /// The paths of the model's files. For a repository, this fails unless all of them are in the
    /// cache. The files of a folder are not checked until the model is loaded.
    pub fn files(&self) -> Result<ModelFiles> {
        let find = |file: &str| match self {
            ModelName::Folder(folder) => Ok(folder.join(file)),
            ModelName::Hub(name) => {
                cache().model(name.clone()).get(file).ok_or(Error::NotDownloaded(name.clone()))
            }
        };
        Ok(ModelFiles {
            name: self.to_string(),
            config: find(CONFIG)?,
            pooling: find(POOLING)?,
            tokenizer: find(TOKENIZER)?,
            weights: find(WEIGHTS)?,
        })
    }

    /// Downloads the files that the cache lacks, with a progress bar on standard error. Before it
    /// starts, it calls `announce` with the cache's folder. Nothing is downloaded or announced if
    /// no file is lacking, or if `HF_HUB_OFFLINE` is set to anything but 0.
    pub async fn download(&self, announce: impl FnOnce(&Path)) -> Result<ModelFiles> {
        let is_offline = env::var("HF_HUB_OFFLINE").is_ok_and(|value| value != "0");
        let name = match self.files() {
            Err(Error::NotDownloaded(name)) if !is_offline => name,
            found => return found,
        };
        announce(cache().path());
        for file in [CONFIG, POOLING, TOKENIZER, WEIGHTS] {
            if cache().model(name.clone()).get(file).is_none() {
                let failed = |cause: download::DownloadError| Error::Download {
                    model: name.clone(),
                    file,
                    cause: cause.to_string(),
                };
                download::into_cache(&cache(), &name, file).await.map_err(failed)?;
            }
        }
        self.files()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_folder_that_exists_or_a_repository() {
        assert_eq!("src".parse(), Ok(ModelName::Folder("src".into())));
        assert_eq!(DEFAULT_MODEL.parse(), Ok(ModelName::Hub(DEFAULT_MODEL.into())));
        for wrong in ["", "minilm", "/no/such/folder", "../missing", "a/b/c", "a/b?c"] {
            assert!(wrong.parse::<ModelName>().is_err(), "{wrong}");
        }
    }
}
