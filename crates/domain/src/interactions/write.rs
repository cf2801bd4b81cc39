//! Recording, correcting and retracting interactions.

use itertools::Itertools;

use super::commands::{InteractionCorrection, InteractionCorrectionKind, InteractionFields};
use crate::{
    ActorKind, Id, Refusal, Result, Sensitivity, When,
    dates::Zone,
    draft::{
        Draft, Editable, editable,
        fields::{date_text, patched},
        references::Ref,
    },
    limits,
    record::{
        Attribution, Interaction, Participant, Party, Provenance, Role, Source, Status, Summary,
        Support,
    },
    sources::citations::{self, Cited},
    text::validate,
};

/// A party whom a request lists for an interaction, with their role in it.
#[derive(PartialEq)]
struct Attendee {
    party: Party,
    role: Role,
}

/// The parties that a request lists, without repeats.
type Roster = Vec<Attendee>;

/// Stores an interaction with its participants, summary and evidence, and returns its id.
pub fn create(draft: &mut Draft, fields: &InteractionFields) -> Result<Id> {
    let interaction = compose(draft, None, fields)?;
    let roster = roster(draft, fields)?.ok_or_else(|| Refusal::required("participants"))?;
    let usual = messages(draft, fields)?.iter().map(|cited| cited.sensitivity).max();
    let sensitivity = draft.classify(fields.sensitivity.or(usual))?;
    let id = draft.add(sensitivity, interaction.clone());
    write_parts(draft, id, sensitivity, &interaction, Some(roster), fields)
}

/// Corrects or rejects an interaction. An agent may do so only if an agent last wrote it.
pub fn correct(draft: &mut Draft, id: Ref, request: &InteractionCorrection) -> Result<Id> {
    let mut stored = draft.find::<Interaction>("id", id)?.expecting(request.expected_revision)?;
    if stored.by != ActorKind::Agent {
        draft.require_owner("operation")?;
    }
    let unchanged = InteractionFields::default();
    let fields = request.replacement.as_ref().filter(|fields| **fields != unchanged);
    let within = |refusal: Refusal| refusal.within("replacement");
    let mut new_roster = None;
    match (request.operation, fields) {
        (InteractionCorrectionKind::Correct, Some(fields)) => {
            stored.sensitivity =
                draft.reclassify(stored.sensitivity, fields.sensitivity).map_err(within)?;
            if *fields
                != (InteractionFields { sensitivity: fields.sensitivity, ..unchanged.clone() })
            {
                stored.body = compose(draft, Some(&stored.body), fields).map_err(within)?;
                stored.body.supported_since = stored.number + 1;
                new_roster = roster(draft, fields).map_err(within)?;
            }
        }
        (InteractionCorrectionKind::Correct, None) => return Err(Refusal::required("replacement")),
        (InteractionCorrectionKind::Reject, None) => {
            stored.body.status = Status::Retracted;
            stored.body.attribution = attribution(draft);
        }
        (InteractionCorrectionKind::Reject, Some(_)) => {
            return Err(Refusal::invalid("replacement", "does not go with this operation"));
        }
    }
    draft.revise(stored.clone());
    let fields = fields.unwrap_or(&unchanged);
    write_parts(draft, stored.id, stored.sensitivity, &stored.body, new_roster, fields)
        .map_err(within)
}

/// Returns the attribution of an interaction that rests on the caller's word.
fn attribution(draft: &Draft) -> Attribution {
    if draft.by_owner() { Attribution::OwnerReported } else { Attribution::AgentReported }
}

/// Builds an interaction from a request. `base` supplies what `fields` leaves out.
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

/// Checks the participants of a request, or returns `None` if it leaves them out.
fn roster(draft: &Draft, fields: &InteractionFields) -> Result<Option<Roster>> {
    let Some(participants) = &fields.participants else { return Ok(None) };
    validate::count("participants", participants.len(), 1, limits::PARTICIPANTS)?;
    let mut roster = Roster::new();
    for member in validate::each("participants", participants, |new| {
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
        Ok(Attendee { party, role: new.role.unwrap_or(Role::Participant) })
    })? {
        if !roster.contains(&member) {
            roster.push(member);
        }
    }
    Ok(Some(roster))
}

/// Checks the stored messages that a request says are the interaction itself.
fn messages(draft: &Draft, fields: &InteractionFields) -> Result<Vec<Cited>> {
    validate::count("source_ids", fields.source_ids.len(), 0, limits::CITATIONS)?;
    validate::each("source_ids", &fields.source_ids, |id| citations::message(draft, "", *id))
}

/// Brings the participants, summary and evidence of an interaction in line with the revision that
/// was just appended.
fn write_parts(
    draft: &mut Draft,
    id: Id,
    sensitivity: Sensitivity,
    interaction: &Interaction,
    roster: Option<Roster>,
    fields: &InteractionFields,
) -> Result<Id> {
    let mut about = write_participants(draft, id, sensitivity, interaction, roster);
    let cited = messages(draft, fields)?;
    about.extend(cited.iter().map(|cited| cited.link.source));
    let old = editable(draft.state.parts::<Summary>(id)).pop();
    let text = match (&fields.summary, &old) {
        (Some(Some(text)), _) => validate::statement("summary", text)?,
        (None, Some(old)) => {
            // A summary that is kept may name someone who is no longer listed, so it stays tied to
            // them.
            about = old.body.about.iter().chain(&about).copied().unique().collect();
            old.body.text.clone()
        }
        _ => String::new(),
    };
    let kept = old.as_ref().filter(|old| old.body.text == text);
    let mut source = kept.and_then(|old| old.body.source);
    match interaction.status {
        Status::Retracted => _ = draft.cite_write(id, &[], "rejected", Support::Part),
        _ if !cited.is_empty() => citations::link(draft, id, interaction.supported_since, cited),
        _ if text.is_empty() => {
            _ = draft.cite_write(id, &[], interaction.kind.into(), Support::Whole)
        }
        _ => source = source.or(draft.cite_write(id, &about, &text, Support::Whole)),
    }
    // Earlier direct writes with the same words may name anyone whom the summary may, so they are
    // tied to the same records.
    for mut write in editable(draft.state.referrers::<Source>(id))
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
        Some(old) => _ = draft.revise(Editable { sensitivity, body: summary, ..old }),
        None if summary.text.is_empty() => {}
        None => _ = draft.add(sensitivity, summary),
    }
    Ok(id)
}

/// Revises and adds participants to match a roster or, with `None`, keeps the same parties. Returns
/// the ids of the records that stand for the listed parties.
fn write_participants(
    draft: &mut Draft,
    id: Id,
    sensitivity: Sensitivity,
    interaction: &Interaction,
    mut roster: Option<Roster>,
) -> Vec<Id> {
    let participant = |party, role, listed| Participant {
        interaction: id,
        party,
        role,
        listed,
        status: interaction.status,
        occurred: interaction.occurred.as_ref().map(|occurred| occurred.from),
        kind: interaction.kind,
        channel: interaction.channel,
    };
    for old in editable(draft.state.parts::<Participant>(id)) {
        let Participant { party, role, mut listed, .. } = old.body;
        let view = draft.view();
        // A participant whom the caller cannot see stays listed, though the caller's roster lacks
        // them.
        if let Some(roster) = roster.as_mut().filter(|_| view.shows_all(party.id().as_slice())) {
            let who = |party: Party| party.id().map(|id| view.survivor(id));
            let place =
                roster.iter().position(|new| who(new.party) == who(party) && new.role == role);
            listed = place.map(|place| roster.remove(place)).is_some();
        }
        let body = participant(party, role, listed);
        if body != old.body || old.sensitivity != sensitivity {
            draft.revise(Editable { sensitivity, body, ..old });
        }
    }
    for Attendee { party, role } in roster.unwrap_or_default() {
        draft.add(sensitivity, participant(party, role, true));
    }
    let listed = draft.state.parts::<Participant>(id).into_iter().filter(|part| part.listed);
    listed.filter_map(|part| part.party.id()).unique().collect()
}
