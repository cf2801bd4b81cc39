//! `kith replay`, `diff`, `verify`, `checkpoint` and `log export`, on a database or on a bundle.

use std::{fs, path::Path};

use anyhow::{Context, Result, bail};
use kith_domain::{Id, Sensitivity};
use kith_projections::answer::Written;
use kith_replay::{
    Account, Checkpoint, Question,
    bundle::Bundle,
    verify::{Fault, Verdict, VerifyingKey},
};
use kith_service::{Known, Moment, SpaceVerdict, write_private};
use serde_json::json;

use super::Session;
use crate::{
    cli::{Cli, Diff, Replay, Usage, Verify},
    output::{self, Lines},
};

pub async fn replay(session: &Session<'_>, asked: &Replay) -> Result<()> {
    let caller = session.reader().await?;
    let moment = asked.clocks.moment();
    let account =
        session.kith.replay(&caller, &moment, asked.person, asked.include_inactive).await?;
    session.print(&account.body, describe)
}

fn bundle(path: &Path, key: Option<VerifyingKey>) -> Result<Bundle<'_>> {
    Ok(Bundle {
        path,
        key: key.ok_or(Usage("a bundle needs --public-key, as `kith key show` prints it"))?,
    })
}

pub fn replay_bundle(cli: &Cli, path: &Path, asked: &Replay) -> Result<()> {
    let Moment { as_of, known, ceiling } = asked.clocks.moment();
    let folded = bundle(path, asked.offline.public_key)?.fold(|envelope| match known {
        Some(Known::At(time)) => envelope.recorded_at <= time,
        Some(Known::Position(position)) => envelope.position <= position,
        None => true,
    });
    let (fold, recorded_at, head) = folded.with_context(|| path.display().to_string())?;
    let exported_at = head.signed_at.parse().unwrap_or(recorded_at);
    let cutoff_time = match known {
        Some(Known::At(time)) if time <= exported_at => time,
        Some(Known::Position(position)) if (0..=head.position.0).contains(&position.0) => {
            recorded_at
        }
        Some(_) => {
            bail!("the cutoff lies outside the bundle, which ends at position {}", head.position)
        }
        None => exported_at,
    };
    let question = Question {
        as_of: as_of.unwrap_or(cutoff_time),
        ceiling,
        person: asked.person,
        include_inactive: asked.include_inactive,
    };
    output::print(
        cli.json,
        &fold.account(&question).context("nobody with that id was known then")?,
        describe,
    )
}

fn describe(lines: &mut Lines, account: &Account) {
    lines.add(format!("Known at position {}, as of {}", account.position, account.as_of));
    let policy = &account.policy;
    let days = &account.policy.freshness;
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
}

pub async fn diff(session: &Session<'_>, asked: &Diff) -> Result<()> {
    let caller = session.reader().await?.clamped(asked.ceiling);
    let diff = session
        .kith
        .diff(&caller, &Moment::now(Sensitivity::Restricted), asked.from, asked.to)
        .await?;
    session.print(&diff.body, |lines, diff| {
        lines.add(format!(
            "From position {} to {}. Events erased since: {}",
            diff.from, diff.to, diff.erased_events
        ));
        if diff.policy_changed {
            lines.add("The policy changed.");
        }
        lines.section("Learned", &diff.learned, record);
        lines.section("Corrected", &diff.corrected, |lines, change| {
            for (label, side) in [("was", &change.before), ("is now", &change.after)] {
                lines.add(format!("{label}:"));
                record(lines, side);
            }
        });
        lines.section("Merged, split or otherwise reassigned", &diff.merged, Lines::operation);
        lines.section("No longer known", &diff.dropped, record);
    })
}

fn record(lines: &mut Lines, record: &Written) {
    match record {
        Written::Person(person) => lines.identified_person(person),
        Written::Organization(found) => {
            lines.add(format!("{}  {} ({})", found.id, found.name, found.status))
        }
        Written::Owner(owner) => lines.add(format!(
            "  the owner, revision {}: {}",
            owner.revision,
            owner.names.join(", ")
        )),
        Written::Assertion(assertion) => lines.cited_assertion(assertion),
        Written::Interaction(interaction) => lines.interaction(interaction),
        _ => {}
    }
}

pub async fn checkpoint(session: &Session<'_>, out: Option<&Path>) -> Result<()> {
    let caller = session.reader().await?;
    let checkpoint = session.kith.checkpoint(&caller).await?.body;
    let Some(out) = out else { return output::print(true, &checkpoint, |_, _| ()) };
    write_private(&std::path::absolute(out)?, &checkpoint)?;
    session.print(&checkpoint, |lines, signed| {
        lines.add(format!(
            "Signed position {}. Keep the file where this database's operator cannot change it.",
            signed.position
        ));
    })
}

pub async fn export(session: &Session<'_>, out: &Path) -> Result<()> {
    let checkpoint =
        session.kith.export_log(session.reader().await?.space, &std::path::absolute(out)?).await?;
    eprintln!(
        "Warning: a bundle holds everything in the space, and is beyond the reach of any later erasure."
    );
    session
        .print(&checkpoint, |lines, signed| lines.add(format!("Wrote {} events.", signed.position)))
}

fn expected(asked: &Verify, key: &VerifyingKey) -> Result<Option<Checkpoint>> {
    let Some(path) = &asked.checkpoint else { return Ok(None) };
    let text = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let checkpoint =
        serde_json::from_slice::<Checkpoint>(text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text))
            .ok();
    let checkpoint = checkpoint
        .with_context(|| format!("{} is not a whole checkpoint in UTF-8 JSON", path.display()))?;
    if !checkpoint.is_signed_by(key) {
        bail!("the checkpoint was altered, or is not signed with this key");
    }
    Ok(Some(checkpoint))
}

pub async fn verify(session: &Session<'_>, asked: &Verify) -> Result<()> {
    let key = asked.offline.public_key.unwrap_or(session.kith.verifying_key());
    let checkpoint = expected(asked, &key)?;
    let chosen = session.chosen_space().await?;
    let chosen = chosen.or(checkpoint.as_ref().map(|checkpoint| checkpoint.space));
    let mut verdicts = Vec::new();
    for (id, space) in session.kith.spaces().await? {
        if chosen.is_none_or(|chosen| chosen == id) {
            let name = space.map_or(format!("erased space {id}"), |space| space.name.to_string());
            verdicts.push((name, session.kith.verify_against(id, key, checkpoint.clone()).await?));
        }
    }
    if verdicts.is_empty() && checkpoint.is_some() {
        bail!("position 1: the checkpoint's space is not in this database");
    }
    report(session.cli, &verdicts)
}

pub fn verify_bundle(cli: &Cli, path: &Path, asked: &Verify) -> Result<()> {
    let bundle = bundle(path, asked.offline.public_key)?;
    let checkpoint = expected(asked, &bundle.key)?;
    let read =
        bundle.read(checkpoint.as_ref(), |event| event.revision().map(drop).map_err(Fault::from));
    let (head, verdict) = read.with_context(|| path.display().to_string())?;
    report(cli, &[("the bundle".into(), SpaceVerdict { space_id: head.space, verdict })])
}

fn report(cli: &Cli, verdicts: &[(String, SpaceVerdict)]) -> Result<()> {
    let fault: Option<(Id, &Fault)> =
        verdicts.iter().find_map(|(_, v)| Some((v.space_id, v.verdict.fault.as_ref()?)));
    let spaces: Vec<_> = verdicts.iter().map(|(_, verdict)| verdict).collect();
    output::print(cli.json, &json!({ "ok": fault.is_none(), "spaces": spaces }), |lines, _| {
        for (name, SpaceVerdict { verdict: Verdict { events, erased_events, fault }, .. }) in
            verdicts
        {
            lines.add(match fault {
                None => format!("{name}: ok, {events} events, {erased_events} erased"),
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
