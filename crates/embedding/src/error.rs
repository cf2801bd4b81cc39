//! Why a model cannot be fetched, loaded or run.

use std::path::{Path, PathBuf};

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
    /// A text could not be split into the model's tokens. The tokenizer's own message is left out,
    /// because it may repeat the text.
    #[error("the model could not read a text")]
    Text,
}

impl Error {
    /// The error for a file of the model that cannot be read or parsed.
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Error {
        Error::File { path: path.to_owned(), cause: cause.to_string() }
    }
}
