//! Recording, correcting and retracting interactions.

use itertools::Itertools;

use super::{
    assertion::{date_text, patched},
    draft::{Draft, Held, held},
    source::{self, Cited},
    text,
};
use crate::{
    ActorKind, Id, Refusal, Result, Sensitivity, When,
    command::{InteractionCorrection, InteractionCorrectionKind, InteractionFields, Ref},
    dates::Zone,
    limits,
    record::{
        Attribution, Interaction, Participant, Party, Provenance, Role, Source, Status, Summary,
        Support,
    },
};

type Roster = Vec<(Party, Role)>;

pub fn create(draft: &mut Draft, fields: &InteractionFields) -> Result<Id> {
    let interaction = compose(draft, None, fields)?;
    let roster = roster(draft, fields)?.ok_or_else(|| Refusal::required("participants"))?;
    let usual = messages(draft, fields)?.iter().map(|cited| cited.sensitivity).max();
    let sensitivity = draft.classify(fields.sensitivity.or(usual))?;
    let id = draft.add(sensitivity, interaction.clone());
    write_parts(draft, (id, sensitivity), &interaction, Some(roster), fields)
}

pub fn correct(draft: &mut Draft, id: Ref, asked: &InteractionCorrection) -> Result<Id> {
    let mut held = draft.find::<Interaction>("id", id)?.expecting(asked.expected_revision)?;
    if held.by != ActorKind::Agent {
        draft.require_owner("operation")?;
    }
    let unchanged = InteractionFields::default();
    let fields = asked.replacement.as_ref().filter(|fields| **fields != unchanged);
    let within = |refusal: Refusal| refusal.within("replacement");
    let mut new_roster = None;
    match (asked.operation, fields) {
        (InteractionCorrectionKind::Correct, Some(fields)) => {
            held.sensitivity =
                draft.reclassify(held.sensitivity, fields.sensitivity).map_err(within)?;
            if *fields
                != (InteractionFields { sensitivity: fields.sensitivity, ..unchanged.clone() })
            {
                held.body = compose(draft, Some(&held.body), fields).map_err(within)?;
                held.body.supported_since = held.number + 1;
                new_roster = roster(draft, fields).map_err(within)?;
            }
        }
        (InteractionCorrectionKind::Correct, None) => return Err(Refusal::required("replacement")),
        (InteractionCorrectionKind::Reject, None) => {
            held.body.status = Status::Retracted;
            held.body.attribution = attribution(draft);
        }
        (InteractionCorrectionKind::Reject, Some(_)) => {
            return Err(Refusal::invalid("replacement", "does not go with this operation"));
        }
    }
    draft.revise(held.clone());
    let fields = fields.unwrap_or(&unchanged);
    write_parts(draft, (held.id, held.sensitivity), &held.body, new_roster, fields).map_err(within)
}

fn attribution(draft: &Draft) -> Attribution {
    if draft.by_owner() { Attribution::OwnerReported } else { Attribution::AgentReported }
}

fn compose(
    draft: &Draft,
    base: Option<&Interaction>,
    fields: &InteractionFields,
) -> Result<Interaction> {
    let timezone = patched(&fields.timezone, base.and_then(|base| base.timezone.as_deref()));
    let occurred = patched(&fields.occurred_at, base.and_then(|base| date_text(&base.occurred)));
    Ok(Interaction {
        kind: fields.kind.or(base.map(|base| base.kind)).ok_or(Refusal::required("kind"))?,
        channel: fields.channel.unwrap_or(base.and_then(|base| base.channel)),
        attribution: if fields.source_ids.is_empty() {
            attribution(draft)
        } else {
            Attribution::Observed
        },
        direction: fields.direction.unwrap_or(base.and_then(|base| base.direction)),
        occurred: When::parse_optional("occurred_at", occurred, Zone::parse(timezone)?)?,
        timezone: timezone.map(str::to_owned),
        status: Status::Active,
        supported_since: 1,
        report: base.and_then(|base| base.report.clone()),
    })
}

fn roster(draft: &Draft, fields: &InteractionFields) -> Result<Option<Roster>> {
    let Some(participants) = &fields.participants else { return Ok(None) };
    text::count("participants", participants.len(), 1, limits::PARTICIPANTS)?;
    let mut roster = Roster::new();
    for member in text::each("participants", participants, |new| {
        let party = match (new.person_id, new.mention_id) {
            (Some(person), None) => Party::Person(draft.person("person_id", person)?),
            (None, Some(mention)) => draft.mention("mention_id", mention)?,
            _ => {
                return Err(Refusal::invalid(
                    "person_id",
                    "or `mention_id` is required, but not both",
                ));
            }
        };
        Ok((party, new.role.unwrap_or(Role::Participant)))
    })? {
        if !roster.contains(&member) {
            roster.push(member);
        }
    }
    Ok(Some(roster))
}

fn messages(draft: &Draft, fields: &InteractionFields) -> Result<Vec<Cited>> {
    text::count("source_ids", fields.source_ids.len(), 0, limits::CITATIONS)?;
    text::each("source_ids", &fields.source_ids, |id| Ok(source::message(draft, "", *id)?.0))
}

/// Brings the participants, summary and evidence in line with the revision just appended.
fn write_parts(
    draft: &mut Draft,
    (id, sensitivity): (Id, Sensitivity),
    interaction: &Interaction,
    roster: Option<Roster>,
    fields: &InteractionFields,
) -> Result<Id> {
    let mut about = write_participants(draft, (id, sensitivity), interaction, roster);
    let cited = messages(draft, fields)?;
    about.extend(cited.iter().map(|cited| cited.link.source));
    let old = held(draft.state.parts::<Summary>(id)).pop();
    let text = match (&fields.summary, &old) {
        (Some(Some(text)), _) => text::statement("summary", text)?,
        (None, Some(old)) => {
            // Words that are kept may name someone who is no longer listed.
            about = old.body.about.iter().chain(&about).copied().unique().collect();
            old.body.text.clone()
        }
        _ => String::new(),
    };
    let kept = old.as_ref().filter(|old| old.body.text == text);
    let mut source = kept.and_then(|old| old.body.source);
    match interaction.status {
        Status::Retracted => _ = draft.cite_write(id, &[], "rejected", Support::Part),
        _ if !cited.is_empty() => source::link(draft, id, interaction.supported_since, cited),
        _ if text.is_empty() => {
            _ = draft.cite_write(id, &[], interaction.kind.into(), Support::Whole)
        }
        _ => source = source.or(draft.cite_write(id, &about, &text, Support::Whole)),
    }
    // Earlier writes of the same words may name anyone whom the summary may.
    for mut write in held(draft.state.referrers::<Source>(id))
        .into_iter()
        .filter(|write| write.body.text == text)
    {
        if let Provenance::Direct { about: named } = &mut write.body.provenance
            && about.iter().any(|party| !named.contains(party))
        {
            *named = named.iter().chain(&about).copied().unique().collect();
            draft.revise(write);
        }
    }
    let summary = Summary { interaction: id, text, about, source };
    match old {
        Some(old) if old.body == summary && old.sensitivity == sensitivity => {}
        Some(old) => _ = draft.revise(Held { sensitivity, body: summary, ..old }),
        None if summary.text.is_empty() => {}
        None => _ = draft.add(sensitivity, summary),
    }
    Ok(id)
}

/// Returns the records that stand for the listed participants.
fn write_participants(
    draft: &mut Draft,
    (id, sensitivity): (Id, Sensitivity),
    interaction: &Interaction,
    mut roster: Option<Roster>,
) -> Vec<Id> {
    let share = |party, role, listed| Participant {
        interaction: id,
        party,
        role,
        listed,
        status: interaction.status,
        occurred: interaction.occurred.as_ref().map(|occurred| occurred.from),
        kind: interaction.kind,
        channel: interaction.channel,
    };
    for old in held(draft.state.parts::<Participant>(id)) {
        let Participant { party, role, mut listed, .. } = old.body;
        let view = draft.view();
        // A caller cannot strike someone out whom they cannot see.
        if let Some(roster) = roster.as_mut().filter(|_| view.shows_all(party.id().as_slice())) {
            let who = |party: Party| party.id().map(|id| view.survivor(id));
            let place = roster.iter().position(|new| (who(new.0), new.1) == (who(party), role));
            listed = place.map(|place| roster.remove(place)).is_some();
        }
        let body = share(party, role, listed);
        if body != old.body || old.sensitivity != sensitivity {
            draft.revise(Held { sensitivity, body, ..old });
        }
    }
    for (party, role) in roster.unwrap_or_default() {
        draft.add(sensitivity, share(party, role, true));
    }
    let listed = draft.state.parts::<Participant>(id).into_iter().filter(|part| part.listed);
    listed.filter_map(|part| part.party.id()).unique().collect()
}
