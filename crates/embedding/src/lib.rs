//! Turns text into vectors with a sentence embedding model that runs in this process.
//!
//! The only network traffic is the download of a model's files. No text leaves the machine.

mod bert;
mod download;
mod files;
mod linear;
mod model;
mod weights;

use std::path::PathBuf;

pub use files::{DEFAULT_MODEL, ModelFiles, ModelName};
pub use model::Model;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot download {file} of {model}: {cause}")]
    Download { model: String, file: &'static str, cause: String },
    #[error("{0} has not been downloaded")]
    NotDownloaded(String),
    #[error("cannot read {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("the model is not one that Kith can run: {0}")]
    Unsupported(String),
    /// The library's own message is left out, because it may repeat the text.
    #[error("the model could not read a text")]
    Text,
}

impl Error {
    fn file(path: &std::path::Path, cause: impl ToString) -> Error {
        Error::File { path: path.to_owned(), cause: cause.to_string() }
    }
}
