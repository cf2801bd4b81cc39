//! `kith policy`: shows a space's policy, and plans or applies a change to it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::{Args, Subcommand};
use kith_domain::Id;
use kith_service::{Named, PolicyPlan};
use serde_json::json;

use super::maintenance::{describe_rebuild, rebuild_with_progress};
use crate::{
    output::Lines,
    session::{NamedSpace, Session},
};

#[derive(Subcommand)]
pub enum Command {
    /// Print the policy as TOML
    Show,
    /// List what would differ under the policy in FILE, and change nothing
    Plan(PolicyFileArgs),
    /// Append the policy in FILE and the automatic decisions that change under it, then rebuild
    Apply(PolicyFileArgs),
}

#[derive(Args)]
pub struct PolicyFileArgs {
    file: PathBuf,
    /// Every space of every tenant, instead of --space
    #[arg(long, visible_alias = "all", conflicts_with = "space")]
    all_spaces: bool,
}

/// Reads a UTF-8 file. If it is not UTF-8, the error gives the line of the first bad byte.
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

/// Runs a `kith policy` command. If applying changes any space's policy, the projections are
/// rebuilt once at the end.
pub async fn run(session: &Session<'_>, command: &Command) -> Result<()> {
    let kith = &session.kith;
    let (args, applies) = match command {
        Command::Plan(args) => (args, false),
        Command::Apply(args) => (args, true),
        Command::Show => {
            let policy = kith.audit.policy(session.reader().await?.space).await?;
            return session.print(&policy, |lines, policy| {
                policy.to_toml().lines().for_each(|line| lines.add(line))
            });
        }
    };
    let text = read_text(&args.file)?;
    let mut spaces = session.unerased_spaces().await?;
    if !args.all_spaces {
        let chosen = if applies { session.writer().await? } else { session.reader().await? };
        spaces.retain(|space| space.id == chosen.space);
    }
    let mut plans = Vec::new();
    for NamedSpace { id, name } in spaces {
        // A mistake in the file is found at the first space, before anything has been changed.
        let policy = kith
            .audit
            .policy(id)
            .await?
            .amended(&text)
            .with_context(|| args.file.display().to_string())?;
        plans.push((
            name,
            if applies {
                kith.audit.apply_policy(id, &policy).await?
            } else {
                kith.audit.plan_policy(id, &policy).await?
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

/// Adds what a policy changes in one space, or would change if it were applied.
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
        plan.mentions.iter().for_each(|mention| {
            lines.add(format!(
                "  {}  \"{}\": {} becomes {}",
                mention.id, mention.quote, mention.before, mention.after
            ))
        });
    }
}
