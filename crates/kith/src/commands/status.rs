//! `kith status`: the running jobs, how search works, and each space's position and backlogs.

use anyhow::Result;
use kith_service::Matching;

use crate::{embedding::ModelChoice, session::Session};

/// Prints the status of the space that `--space` names, or else of every space.
pub async fn run(session: &Session<'_>) -> Result<()> {
    let mut status = session.kith.status().await?;
    let names = session.unerased_spaces().await?;
    let chosen = session.chosen_space().await?;
    status.spaces.retain(|space| chosen.is_none_or(|chosen| chosen == space.id));
    session.print(&status, |lines, status| {
        let jobs = if status.jobs.is_empty() { "none".into() } else { status.jobs.join(", ") };
        lines.add(format!(
            "Projection version {}. Jobs running: {jobs}.",
            status.projection_version
        ));
        lines.add(match (status.matching, &session.options.embedding_model) {
            (Matching::WordsAndMeaning, ModelChoice::Use(name)) => format!("Search goes by words and meaning, with {name}."),
            (_, ModelChoice::Use(name)) => format!("Search goes by words alone: {name} is not loaded. `kith import`, `serve`, `worker` and `mcp` download it."),
            (_, ModelChoice::Off) => "Search goes by words alone: the embedding model is off.".into(),
        });
        for space in &status.spaces {
            let name =
                names.iter().find(|named| named.id == space.id).map_or("(erased)", |named| &named.name);
            let lag = space.feed_lag.map_or("no feed".into(), |lag| format!("feed lag {lag}"));
            lines.add("");
            lines.add(format!("{name}  {}", space.id));
            lines.add(format!("  epoch {}, position {}, {lag}", space.epoch, space.position));
            lines.add(format!(
                "  erasures pending {}, with {} events to blank",
                space.erasures_pending, space.erasure_backlog
            ));
            lines.add(format!("  passages waiting for a vector {}", space.vectors_pending));
            space.counts.iter().for_each(|(name, count)| {
                lines.add(format!("  {} {count}", name.replace('_', " ")))
            });
        }
    })
}
