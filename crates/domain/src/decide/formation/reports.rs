//! Meetings, calls and decisions that a message tells of.

use itertools::Itertools;

use super::{Verdict, cast::Cast, stored};
use crate::{
    Id,
    command::{Finding, Found, Objection},
    decide::draft::Draft,
    record::{Attribution, Evidence, Interaction, Participant, Party, Role, Status, Summary},
    stem_set,
};

pub fn record(draft: &mut Draft, cast: &mut Cast, finding: &Finding) -> Verdict<Vec<Id>> {
    let Found::Interaction { kind, channel, ref participants } = finding.found else {
        return Err(Objection::Malformed);
    };
    let scene = cast.scene;
    let span = &finding.span;
    let parties: Vec<_> = participants.iter().map(|who| cast.party(draft, *who, finding)).collect();
    if parties.contains(&Err(Objection::Suppressed)) {
        return Err(Objection::Suppressed);
    }
    let (owner, others): (Vec<Party>, Vec<_>) =
        parties.into_iter().flatten().partition(|party| *party == Party::Owner);
    if others.is_empty() || finding.is_tentative {
        return Err(Objection::Unclear);
    }
    let people = others.iter().filter_map(|party| party.person());
    let about = [scene.source].into_iter().chain(people).chain(cast.bystanders(draft, finding)?);
    let about = about.unique().collect();
    let links = draft.state.referrers::<Evidence>(scene.source);
    let read = links.iter().filter(|link| link.start < span.end && span.start < link.end);
    let mut read = read.filter_map(|link| draft.state.get::<Interaction>(link.subject));
    if let Some(old) = read.find(|old| old.kind == kind || old.revision.number > 1) {
        return Ok(vec![old.id()]);
    }
    let text = scene.quote(span).to_owned();
    let occurred = finding.from.clone();
    let day = occurred.as_ref().map_or(scene.at.day(), |day| day.text.clone());
    let who = others.iter().map(|party| stored::token(draft, *party)).sorted();
    let report = draft
        .context
        .secret
        .gist(&who.chain([kind.to_string(), day]).chain(stem_set::of(&text)).collect_vec());
    let known =
        draft.view().only(draft.state.keyed::<Interaction>(Interaction::report_key(&report))).pop();
    let link = |subject| Evidence {
        start: span.start,
        end: span.end,
        ..Evidence::bare(subject, scene.source)
    };
    if let Some((id, level, is_corrected)) =
        known.map(|old| (old.id(), old.revision.level, old.revision.number > 1))
    {
        if is_corrected {
            return Err(Objection::Corrected);
        }
        draft.add(level.max(scene.sensitivity), link(id));
        return Ok(vec![id]);
    }
    let status = Status::Active;
    let start = occurred.as_ref().map(|day| day.from);
    let sensitivity = scene.sensitivity;
    let event = Interaction {
        kind,
        channel,
        attribution: if scene.is_owners_chat() {
            Attribution::OwnerReported
        } else {
            Attribution::OtherReported
        },
        direction: None,
        timezone: scene.findings.timezone.clone().filter(|_| occurred.is_some()),
        occurred,
        status,
        supported_since: 1,
        report: Some(report),
    };
    let interaction = draft.add(sensitivity, event);
    // History is the owner's: those who met without them were only spoken of.
    let role = if owner.is_empty() { Role::Mentioned } else { Role::Participant };
    for party in others {
        draft.add(
            sensitivity,
            Participant {
                interaction,
                party,
                role,
                listed: true,
                status,
                occurred: start,
                kind,
                channel,
            },
        );
    }
    draft.add(sensitivity, Summary { interaction, text, about, source: None });
    draft.add(sensitivity, link(interaction));
    Ok(vec![interaction])
}
