//! `kith replay`, `verify` and `rebuild`.

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use kith_replay::rebuild::Progress;
use serde_json::json;

use super::Session;
use crate::{cli::Replay, output::Lines};

pub async fn replay(session: &Session<'_>, asked: &Replay) -> Result<()> {
    let (caller, moment) = (session.reader().await?, asked.clocks.moment());
    let account =
        session.kith.replay(&caller, &moment, asked.person, asked.include_inactive).await?;
    session.print(&account.body, |lines, account| {
        lines.add(format!("Known at position {}, as of {}", account.position, account.as_of));
        let (policy, days) = (&account.policy, &account.policy.freshness);
        lines.add(format!(
            "Policy: resolver {}, normalisation {}; facts stay fresh for {} days, preferences {}, relationships {}",
            policy.resolver_version, policy.normalisation_version, days.fact, days.preference, days.relationship,
        ));
        lines.add(format!("Events erased since: {}", account.erased_events));
        lines.section("People", &account.people, Lines::identified_person);
        lines.section("Organizations", &account.organizations, |lines, organization| {
            lines.add(format!("{}  {}", organization.id, organization.name));
        });
        lines.section("Assertions", &account.assertions, Lines::cited_assertion);
        lines.section("Interactions", &account.interactions, Lines::interaction);
    })
}

pub async fn verify(session: &Session<'_>) -> Result<()> {
    let chosen = session.chosen_space().await?;
    let mut verdicts = Vec::new();
    for (id, space) in session.kith.spaces().await? {
        if chosen.is_none_or(|chosen| chosen == id) {
            let name = space.map_or(format!("erased space {id}"), |space| space.name.to_string());
            verdicts.push((name, session.kith.verify(id).await?));
        }
    }
    let fault = verdicts.iter().find_map(|(_, v)| Some((v.space_id, v.verdict.fault.as_ref()?)));
    let spaces: Vec<_> = verdicts.iter().map(|(_, verdict)| verdict).collect();
    session.print(&json!({ "ok": fault.is_none(), "spaces": spaces }), |lines, _| {
        for (name, kith_service::SpaceVerdict { verdict, .. }) in &verdicts {
            lines.add(match &verdict.fault {
                None => format!(
                    "{name}: ok, {} events, {} erased",
                    verdict.events, verdict.erased_events
                ),
                Some(fault) => format!("{name}: fault at {fault}"),
            });
        }
        if verdicts.is_empty() {
            lines.add("There are no spaces yet.");
        }
    })?;
    match fault {
        Some((space, fault)) => bail!("space {space} fails verification at {fault}"),
        None => Ok(()),
    }
}

pub async fn rebuild(session: &Session<'_>) -> Result<()> {
    let style = ProgressStyle::with_template(
        "{msg:12} {wide_bar} {pos}/{len} events, {per_sec}, {eta} left",
    )?;
    let bar = ProgressBar::new(0).with_style(style).with_message("folding");
    let report = |progress| match progress {
        Progress::Folding { done, total } => {
            bar.set_length(total);
            bar.set_position(done);
        }
        Progress::Indexing => bar.set_message("indexing"),
        Progress::CatchingUp => bar.set_message("catching up"),
        Progress::Swapping => bar.set_message("swapping"),
    };
    let rebuilt = session.kith.rebuild(&report).await;
    bar.finish_and_clear();
    session.print(&rebuilt?, |lines, rebuilt| {
        let (rows, events, spaces) = (rebuilt.rows, rebuilt.events, rebuilt.spaces);
        lines.add(format!("Rebuilt {rows} rows from {events} events in {spaces} space(s)."));
        match rebuilt.differing_tables.as_deref() {
            Some([]) => lines.add("They matched the projections that they replaced."),
            Some(tables) => {
                lines.add(format!("These had differed from the log: {}.", tables.join(", ")))
            }
            None => {}
        }
    })
}
