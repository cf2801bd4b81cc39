//! Turns text into vectors with a sentence embedding model that runs in this process.
//!
//! The only network traffic is the download of a model's files. No text leaves the machine.
//!
//! A [`ModelName`] finds or downloads the [`ModelFiles`], and [`Model::load`] reads them. A model
//! splits a text into tokens, runs them through the encoder in `bert`, and pools the result into
//! one vector.

mod bert;
mod download;
mod error;
mod files;
mod layer_norm;
mod linear;
mod model;
mod weights;

pub use error::{Error, Result};
pub use files::{DEFAULT_MODEL, ModelFiles, ModelName};
pub use model::Model;
