//! `kith people export`: the directory as a file, or everything about one person as JSON.

use std::{
    fs::File,
    io::{ErrorKind, IsTerminal, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use kith_domain::Sensitivity;
use kith_service::{DirectoryFile, ExportFormat, Moment};
use serde_json::json;

use crate::{args::ClockArgs, output, session::Session};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Vcard,
    Csv,
}

#[derive(Args)]
pub struct ExportArgs {
    /// Print everything held about this person, as JSON
    #[arg(
        required_unless_present = "format",
        conflicts_with_all = ["format", "out", "as_of", "known_at", "position", "ceiling"]
    )]
    person: Option<String>,
    /// Export the whole directory in this format
    #[arg(long)]
    format: Option<Format>,
    /// Write the directory to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    clocks: ClockArgs,
}

pub async fn run(session: &Session<'_>, args: &ExportArgs) -> Result<()> {
    let caller = session.reader().await?;
    if let Some(person) = &args.person {
        let id = session.person_at(person, &Moment::now(Sensitivity::Restricted)).await?;
        let export = session.kith.erasure.export_person(caller.space, id).await?;
        return output::print(true, &export, |_, _| ());
    }
    let format = match args.format {
        Some(Format::Csv) => ExportFormat::Csv,
        Some(Format::Vcard) | None => ExportFormat::Vcard,
    };
    let file = session.kith.people.export_directory(&caller, &args.clocks.moment(), format).await?;
    match &args.out {
        Some(path) => save(session, &file.body, path),
        None => print(session, &file.body),
    }
}

/// Writes the file. A new one can be read only by this user.
fn save(session: &Session<'_>, file: &DirectoryFile, path: &Path) -> Result<()> {
    let opened = File::options().write(true).create(true).truncate(true).mode(0o600).open(path);
    opened
        .and_then(|mut opened| opened.write_all(file.text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;
    session.print(&json!({ "format": file.format, "people": file.people }), |lines, _| {
        lines.add(format!("People written: {}. No later erasure reaches this file.", file.people));
    })
}

/// Gives a pipe or a file the exact bytes. On a terminal, control characters are escaped.
fn print(session: &Session<'_>, file: &DirectoryFile) -> Result<()> {
    let mut stdout = std::io::stdout();
    if session.options.json || stdout.is_terminal() {
        return session.print(file, |lines, file| {
            file.text.trim_start_matches('\u{feff}').lines().for_each(|line| lines.add(line));
        });
    }
    match stdout.write_all(file.text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
