//! The meetings, calls and other interactions that a message tells of.

use std::ops::Range;

use itertools::Itertools;

use super::{
    context::{MessageContext, Verdict},
    findings::{Finding, Found, Objection},
    parties::PartyResolver,
};
use crate::{
    Id,
    assertions::comparison,
    draft::Draft,
    interactions::reported::add_with_participants,
    record::{Attribution, Evidence, Interaction, InteractionKind, Party, Role, Status, Summary},
    stem_set,
};

/// Stores an interaction that was found, or adds the message to the evidence of the same one.
/// Returns its id.
pub fn record(
    draft: &mut Draft,
    resolver: &mut PartyResolver,
    finding: &Finding,
) -> Verdict<Vec<Id>> {
    let Found::Interaction { kind, channel, ref participants } = finding.found else {
        return Err(Objection::Malformed);
    };
    let message = resolver.message;
    let span = &finding.span;
    let parties: Vec<_> =
        participants.iter().map(|who| resolver.party(draft, *who, finding)).collect();
    if parties.contains(&Err(Objection::Suppressed)) {
        return Err(Objection::Suppressed);
    }
    let (owner, others): (Vec<Party>, Vec<_>) =
        parties.into_iter().flatten().partition(|party| *party == Party::Owner);
    if others.is_empty() || finding.is_tentative {
        return Err(Objection::Unclear);
    }
    let people = others.iter().filter_map(|party| party.person());
    let about =
        [message.source].into_iter().chain(people).chain(resolver.bystanders(draft, finding)?);
    let about = about.unique().collect();
    if let Some(old) = formed_before(draft, message, span, kind) {
        return Ok(vec![old]);
    }
    let text = message.quote(span).to_owned();
    let occurred = finding.from.clone();
    let day = occurred.as_ref().map_or(message.at.day(), |day| day.text.clone());
    // The same people, kind, day and stems are taken to be the same interaction, told again.
    let who = others.iter().map(|party| comparison::party_key(draft, *party)).sorted();
    let parts = who.chain([kind.to_string(), day]).chain(stem_set::of(&text)).collect_vec();
    let report = draft.context.secret.gist(&parts);
    let known =
        draft.view().only(draft.state.keyed::<Interaction>(Interaction::report_key(&report))).pop();
    if let Some(known) = known {
        if known.revision.number > 1 {
            return Err(Objection::Corrected);
        }
        let id = known.id();
        draft.add(known.revision.level.max(message.sensitivity), citation(id, message, finding));
        return Ok(vec![id]);
    }
    let sensitivity = message.sensitivity;
    let event = Interaction {
        kind,
        channel,
        attribution: if message.is_owners_chat() {
            Attribution::OwnerReported
        } else {
            Attribution::OtherReported
        },
        direction: None,
        timezone: message.findings.timezone.clone().filter(|_| occurred.is_some()),
        occurred,
        status: Status::Active,
        supported_since: 1,
        report: Some(report),
    };
    // The history is of the owner's contact with people, so those who met without the owner count
    // only as mentioned.
    let role = if owner.is_empty() { Role::Mentioned } else { Role::Participant };
    let interaction = add_with_participants(draft, sensitivity, event, others, role);
    draft.add(sensitivity, Summary { interaction, text, about, source: None });
    draft.add(sensitivity, citation(interaction, message, finding));
    Ok(vec![interaction])
}

/// Returns the interaction that the same words gave when the message was read before, if it is of
/// this kind or has been corrected since.
fn formed_before(
    draft: &Draft,
    message: &MessageContext,
    span: &Range<usize>,
    kind: InteractionKind,
) -> Option<Id> {
    let links = draft.state.referrers::<Evidence>(message.source);
    let overlapping = links.iter().filter(|link| link.start < span.end && span.start < link.end);
    let mut formed = overlapping.filter_map(|link| draft.state.get::<Interaction>(link.subject));
    formed.find(|old| old.kind == kind || old.revision.number > 1).map(|old| old.id())
}

/// Cites the span of a finding for an interaction. The words themselves are kept in its summary.
fn citation(interaction: Id, message: &MessageContext, finding: &Finding) -> Evidence {
    Evidence {
        start: finding.span.start,
        end: finding.span.end,
        ..Evidence::bare(interaction, message.source)
    }
}
