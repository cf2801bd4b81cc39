//! The meetings, calls and messages that a note tells of.

use itertools::Itertools;

use super::writer::Writer;
use crate::{
    Id, Refusal, Result, When,
    command::{ClaimOutcome, NoteInteraction},
    decide::text,
    normalise,
    record::{
        Attribution, Evidence, Interaction, InteractionKind, Participant, Party, Role, Status,
        Summary,
    },
};

pub fn record(writer: &mut Writer, noted: &NoteInteraction) -> Result<()> {
    let others = participants(writer, noted)?;
    let kind = noted.kind.unwrap_or(InteractionKind::Meeting);
    let summary =
        noted.summary.as_ref().map(|words| text::statement("summary", words)).transpose()?;
    let day = noted.occurred_at.clone().unwrap_or(writer.said.day());
    let occurred = When::parse("occurred_at", &day, writer.said.zone)?;
    if occurred.from > writer.draft.now().plus_days(1) {
        return Err(Refusal::invalid(
            "occurred_at",
            "is in the future; note a plan as a commitment or a fact",
        ));
    }
    let people = others.iter().filter_map(|party| writer.identity(*party)).sorted();
    let words = normalise::searchable(summary.as_deref().unwrap_or_default());
    let parts = people.map(|id| id.to_string()).chain([kind.to_string(), day, words]);
    let report = writer.draft.context.secret.gist(&parts.collect_vec());
    let view = writer.draft.view();
    let known = view.only(view.state.keyed::<Interaction>(Interaction::report_key(&report))).pop();
    if let Some(id) = known.map(|known| known.id()) {
        cite(writer, id);
        writer.report(id, ClaimOutcome::Matched);
        return Ok(());
    }
    let event = Interaction {
        kind,
        channel: None,
        attribution: Attribution::AgentReported,
        direction: None,
        occurred: Some(occurred),
        timezone: writer.said.timezone.clone(),
        status: Status::Active,
        supported_since: 1,
        report: Some(report),
    };
    add(writer, event, others, summary);
    Ok(())
}

fn participants(writer: &Writer, noted: &NoteInteraction) -> Result<Vec<Party>> {
    let parties = text::each("with", &noted.with, |name| {
        writer
            .people
            .party(name)
            .ok_or(Refusal::invalid("", "must be a person, not an organization"))
    })?;
    let others = parties.into_iter().filter(|party| *party != Party::Owner);
    let others = others.unique_by(|party| party.id()).collect_vec();
    text::absent(&[("with", others.is_empty())], "must have someone besides the user")?;
    Ok(others)
}

fn add(writer: &mut Writer, event: Interaction, others: Vec<Party>, summary: Option<String>) {
    let sensitivity = writer.said.sensitivity;
    let interaction = writer.draft.add(sensitivity, event.clone());
    for party in others {
        let share = Participant {
            interaction,
            party,
            role: Role::Participant,
            listed: true,
            status: event.status,
            occurred: event.occurred.as_ref().map(|when| when.from),
            kind: event.kind,
            channel: None,
        };
        writer.draft.add(sensitivity, share);
    }
    if let Some(text) = summary {
        let about = writer.named_people().into_iter().map(|(id, _)| id).collect();
        let source = Some(writer.said.source);
        writer.draft.add(sensitivity, Summary { interaction, text, about, source });
    }
    cite(writer, interaction);
    writer.report(interaction, ClaimOutcome::Created);
}

fn cite(writer: &mut Writer, interaction: Id) {
    let links = writer.draft.state.parts::<Evidence>(interaction);
    if links.iter().all(|link| link.source != writer.said.source) {
        writer.draft.add(writer.said.sensitivity, Evidence::bare(interaction, writer.said.source));
    }
}
