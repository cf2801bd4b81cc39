//! The `kith` command: arguments, configuration and the private database.

mod cli;
pub mod cluster;
mod commands;
mod demo;
mod embedding;
mod output;
mod progress;
mod storage;

use std::process::ExitCode;

use clap::Parser;
pub use commands::model::ModelOptions;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Runs the command line. Exit 0 is success, 1 failure and 2 bad usage.
pub fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    // A library's own lines may repeat what a client sent.
    let own = Targets::new().with_target("kith", cli.log);
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(cli.log)
        .finish()
        .with(own)
        .init();
    let runtime = tokio::runtime::Runtime::new().map_err(anyhow::Error::from);
    let Err(error) = runtime.and_then(|runtime| runtime.block_on(commands::run(cli))) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("kith: {}", output::plain(&format!("{error:#}")));
    ExitCode::from(if error.is::<cli::Usage>() { 2 } else { 1 })
}
