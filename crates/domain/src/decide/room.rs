//! A turn's proposal in a chat room, and the operator's edit.

use super::{
    draft::{Draft, Held},
    rule, text,
};
use crate::{
    Id, Instant, Refusal, Result, Sensitivity,
    command::{NewRoomFact, RoomFactChange},
    limits, normalise,
    record::{Audience, Category, Claim, Heard, Party, RoomFact, RoomPerson},
};

fn expiry(given: &Option<String>) -> Result<Option<Instant>> {
    given
        .as_ref()
        .map(|time| time.parse().map_err(|problem| Refusal::invalid("expires_at", problem)))
        .transpose()
}

fn checked(draft: &Draft, mut fact: RoomFact, by_agent: bool) -> Result<RoomFact> {
    text::absent(
        &[("confidence", fact.confidence.is_some_and(|sure| !(0.0..=1.0).contains(&sure)))],
        "must be from 0 to 1",
    )?;
    fact.search = normalise::searchable(&text::statement("statement", &fact.statement)?);
    rule::check(
        draft,
        &Claim::Fact { subject: Party::Agent, category: fact.kind, birthday: None },
        by_agent,
    )?;
    Ok(fact)
}

/// A turn never sees this record, so what it holds cannot show in the turn's reply.
fn person(draft: &mut Draft, heard: &Heard, display_name: Option<String>) -> Id {
    match draft.state.keyed::<RoomPerson>(heard.user_key()).pop().map(Held::from) {
        Some(known) if display_name.is_none() || display_name == known.body.display_name => {
            known.id
        }
        Some(known) => {
            draft.revise(Held { body: RoomPerson { display_name, ..known.body }, ..known })
        }
        None => {
            let Heard { platform, community, user, .. } = heard.clone();
            draft
                .add(Sensitivity::Sensitive, RoomPerson { platform, community, user, display_name })
        }
    }
}

pub fn propose(draft: &mut Draft, new: &NewRoomFact) -> Result<Id> {
    let heard = new.heard()?;
    let usual = draft.context.ceiling.min(Sensitivity::Sensitive);
    let old = new.replaces.map(|id| draft.find::<RoomFact>("replaces", id)).transpose()?;
    let sensitivity = draft
        .classify(new.sensitivity.or(old.as_ref().map(|old| old.sensitivity)).or(Some(usual)))?;
    let audience =
        new.audience.or(old.as_ref().map(|old| old.body.audience)).unwrap_or(Audience::Channel);
    // Otherwise one room could tell that something was said in another.
    if old
        .as_ref()
        .is_some_and(|old| old.body.audience != audience || old.sensitivity != sensitivity)
    {
        return Err(Refusal::invalid("replaces", "must have the same audience and sensitivity"));
    } else if old.as_ref().is_some_and(|old| old.body.replaced_by.is_some()) {
        return Err(Refusal::conflict(
            "replaces",
            "already_replaced",
            "recall again, and replace the newer fact",
        ));
    }
    let name =
        new.display_name.as_ref().map(|name| text::line("display_name", name, limits::NAME_CHARS));
    let fact = RoomFact {
        person: person(draft, &heard, name.transpose()?),
        heard,
        audience,
        kind: new.kind.unwrap_or(Category::Fact),
        statement: new.statement.clone(),
        search: String::new(),
        confidence: new.confidence,
        expires_at: expiry(&new.expires_at)?,
        replaces: new.replaces,
        replaced_by: None,
    };
    let fact = checked(draft, fact, true)?;
    let like = draft.view().only(draft.state.keyed::<RoomFact>(fact.repeat_key()));
    let is_same = |known: &RoomFact| {
        (&known.statement, known.kind, known.expires_at)
            == (&fact.statement, fact.kind, fact.expires_at)
    };
    if let Some(known) = like
        .iter()
        .find(|known| old.is_none() && known.revision.level == sensitivity && is_same(known))
    {
        return Ok(known.id());
    }
    let id = draft.add(sensitivity, fact);
    if let Some(old) = old {
        draft.revise(Held { body: RoomFact { replaced_by: Some(id), ..old.body }, ..old });
    }
    Ok(id)
}

pub fn edit(draft: &mut Draft, id: Id, change: &RoomFactChange) -> Result<Id> {
    let mut held = draft.find::<RoomFact>("id", id)?.expecting(change.expected_revision)?;
    let old = held.body;
    let fact = RoomFact {
        statement: change.statement.clone().unwrap_or(old.statement),
        audience: change.audience.unwrap_or(old.audience),
        kind: change.kind.unwrap_or(old.kind),
        confidence: change.confidence.or(old.confidence),
        expires_at: change.expires_at.as_ref().map_or(Ok(old.expires_at), expiry)?,
        ..old
    };
    held.body = checked(draft, fact, false)?;
    Ok(draft.revise(held))
}
