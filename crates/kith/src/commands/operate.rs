//! `kith policy`, `status`, `rebuild`, `feed` and `db restored`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::{Args, Subcommand};
use kith_domain::{Id, Position};
use kith_replay::rebuild::Rebuilt;
use kith_service::{Named, PolicyPlan};
use serde_json::json;

use super::Session;
use crate::embedding::ModelChoice;
use crate::output::Lines;
use crate::progress::RebuildBar;
use kith_service::Matching;

#[derive(Subcommand)]
pub enum Policy {
    /// Print the policy as TOML
    Show,
    /// List what would differ under the policy in FILE, and change nothing
    Plan(Upgrade),
    /// Append the policy in FILE and the automatic decisions that change under it, then rebuild
    Apply(Upgrade),
}

#[derive(Args)]
pub struct Upgrade {
    file: PathBuf,
    /// Every space of every tenant, instead of --space
    #[arg(long, visible_alias = "all", conflicts_with = "space")]
    all_spaces: bool,
}

#[derive(Subcommand)]
pub enum Feed {
    /// Have the workers publish a space's envelopes again
    Republish {
        /// The first position to publish
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(i64).range(1..))]
        from: i64,
    },
}

fn read_text(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    String::from_utf8(bytes).map_err(|error| {
        let line = 1 + error.as_bytes()[..error.utf8_error().valid_up_to()]
            .iter()
            .filter(|byte| **byte == b'\n')
            .count();
        anyhow!("{}: line {line}: the file must be saved as UTF-8", file.display())
    })
}

pub async fn policy(session: &Session<'_>, command: &Policy) -> Result<()> {
    let kith = &session.kith;
    let (upgrade, applies) = match command {
        Policy::Plan(upgrade) => (upgrade, false),
        Policy::Apply(upgrade) => (upgrade, true),
        Policy::Show => {
            let policy = kith.policy(session.reader().await?.space).await?;
            return session.print(&policy, |lines, policy| {
                policy.to_toml().lines().for_each(|line| lines.add(line))
            });
        }
    };
    let text = read_text(&upgrade.file)?;
    let mut spaces = session.living_spaces().await?;
    if !upgrade.all_spaces {
        let chosen = if applies { session.writer().await? } else { session.reader().await? };
        spaces.retain(|(id, _)| *id == chosen.space);
    }
    let mut plans = Vec::new();
    for (id, name) in spaces {
        // A fault in the file shows in the first space, before anything has changed.
        let policy = kith
            .policy(id)
            .await?
            .amended(&text)
            .with_context(|| upgrade.file.display().to_string())?;
        plans.push((
            name,
            if applies {
                kith.apply_policy(id, &policy).await?
            } else {
                kith.plan_policy(id, &policy).await?
            },
        ));
    }
    let rebuilt = match applies && plans.iter().any(|(_, plan)| plan.changed) {
        true => Some(rebuild_with_progress(session).await?),
        false => None,
    };
    let spaces: Vec<_> =
        plans.iter().map(|(name, plan)| json!({ "space": name, "plan": plan })).collect();
    session.print(
        &json!({ "applied": applies, "spaces": spaces, "rebuilt": rebuilt }),
        |lines, _| {
            plans.iter().for_each(|(name, plan)| describe(lines, name, plan, applies));
            rebuilt.iter().for_each(|rebuilt| describe_rebuild(lines, rebuilt));
        },
    )
}

fn describe(lines: &mut Lines, space: &str, plan: &PolicyPlan, applied: bool) {
    lines.add(match (plan.changed, applied) {
        (false, _) => format!("{space}: this is its policy already."),
        (true, false) => format!("{space}: nothing has changed yet. Under this policy:"),
        (true, true) => format!("{space}: the policy is applied."),
    });
    let lists = [
        ("People admitted", &plan.admitted),
        ("People dismissed", &plan.dismissed),
        ("Claims gone stale", &plan.stale),
        ("Claims fresh again", &plan.fresh_again),
    ];
    for (heading, items) in lists.iter().filter(|_| plan.changed) {
        lines.add(format!("{heading}: {}", items.len()));
        for Named { id, text } in *items {
            lines.add(format!("  {}  {text}", id.as_ref().map_or("new".into(), Id::to_string)));
        }
    }
    if plan.changed {
        lines.add(format!("Mentions resolved otherwise: {}", plan.mentions.len()));
        plan.mentions.iter().for_each(|one| {
            lines.add(format!(
                "  {}  \"{}\": {} becomes {}",
                one.id, one.quote, one.before, one.after
            ))
        });
    }
}

pub async fn status(session: &Session<'_>) -> Result<()> {
    let mut status = session.kith.status().await?;
    let names = session.living_spaces().await?;
    let chosen = session.chosen_space().await?;
    status.spaces.retain(|space| chosen.is_none_or(|chosen| chosen == space.id));
    session.print(&status, |lines, status| {
        let jobs = if status.jobs.is_empty() { "none".into() } else { status.jobs.join(", ") };
        lines.add(format!(
            "Projection version {}. Jobs running: {jobs}.",
            status.projection_version
        ));
        lines.add(match (status.matching, &session.cli.embedding_model) {
            (Matching::WordsAndMeaning, ModelChoice::Use(name)) => format!("Search goes by words and meaning, with {name}."),
            (_, ModelChoice::Use(name)) => format!("Search goes by words alone: {name} is not loaded. `kith import`, `serve`, `worker` and `mcp` download it."),
            (_, ModelChoice::Off) => "Search goes by words alone: the embedding model is off.".into(),
        });
        for space in &status.spaces {
            let name =
                names.iter().find(|(id, _)| *id == space.id).map_or("(erased)", |(_, name)| name);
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

pub async fn feed(session: &Session<'_>, Feed::Republish { from }: &Feed) -> Result<()> {
    session.kith.mark_published(session.writer().await?.space, None, Position(from - 1)).await?;
    session.print(&json!({ "from": from }), |lines, _| {
        lines.add(format!("Everything from position {from} on will be published."))
    })
}

pub async fn restored(session: &Session<'_>) -> Result<()> {
    let spaces = session.living_spaces().await?;
    for (space, _) in &spaces {
        session.kith.start_epoch(*space).await?;
    }
    let count = spaces.len();
    session.print(&json!({ "spaces": count }), |lines, _| {
        lines.add(format!("Started a new epoch in {count} space(s)."))
    })
}

pub async fn rebuild(session: &Session<'_>) -> Result<()> {
    session.print(&rebuild_with_progress(session).await?, describe_rebuild)
}

async fn rebuild_with_progress(session: &Session<'_>) -> Result<Rebuilt> {
    let bar = RebuildBar::default();
    Ok(session.kith.rebuild(&|progress| bar.report(progress)).await?)
}

fn describe_rebuild(lines: &mut Lines, rebuilt: &Rebuilt) {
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
