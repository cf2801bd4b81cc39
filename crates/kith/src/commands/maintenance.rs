//! An operator's occasional tasks: `kith rebuild`, `kith feed republish` and `kith db restored`.

use anyhow::Result;
use clap::Subcommand;
use kith_domain::Position;
use kith_replay::rebuild::Rebuilt;
use serde_json::json;

use crate::{output::Lines, progress::RebuildBar, session::Session};

#[derive(Subcommand)]
pub enum FeedCommand {
    /// Have the workers publish a space's envelopes again
    Republish {
        /// The first position to publish
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(i64).range(1..))]
        from: i64,
    },
}

/// Moves a space's published position back, so that a worker publishes everything from `from`
/// again.
pub async fn republish_feed(
    session: &Session<'_>,
    FeedCommand::Republish { from }: &FeedCommand,
) -> Result<()> {
    session
        .kith
        .audit
        .mark_published(session.writer().await?.space, None, Position(from - 1))
        .await?;
    session.print(&json!({ "from": from }), |lines, _| {
        lines.add(format!("Everything from position {from} on will be published."))
    })
}

/// Starts a new epoch in every space. A restored backup reuses log positions, and the epoch tells
/// the new events from the lost ones.
pub async fn start_new_epochs(session: &Session<'_>) -> Result<()> {
    let spaces = session.unerased_spaces().await?;
    for space in &spaces {
        session.kith.audit.start_epoch(space.id).await?;
    }
    let count = spaces.len();
    session.print(&json!({ "spaces": count }), |lines, _| {
        lines.add(format!("Started a new epoch in {count} space(s)."))
    })
}

/// Rebuilds the projections, and prints whether they had differed from the log.
pub async fn rebuild(session: &Session<'_>) -> Result<()> {
    session.print(&rebuild_with_progress(session).await?, describe_rebuild)
}

/// Rebuilds the projections behind a progress bar.
pub async fn rebuild_with_progress(session: &Session<'_>) -> Result<Rebuilt> {
    let bar = RebuildBar::default();
    Ok(session.kith.audit.rebuild(&|progress| bar.report(progress)).await?)
}

/// Adds a rebuild's counts, and the tables that had differed if they were compared.
pub fn describe_rebuild(lines: &mut Lines, rebuilt: &Rebuilt) {
    let rows = rebuilt.rows;
    let events = rebuilt.events;
    let spaces = rebuilt.spaces;
    lines.add(format!("Rebuilt {rows} rows from {events} events in {spaces} space(s)."));
    match rebuilt.differing_tables.as_deref() {
        Some([]) => lines.add("They matched the projections that they replaced."),
        Some(tables) => {
            lines.add(format!("These had differed from the log: {}.", tables.join(", ")))
        }
        None => {}
    }
}
