//! Facts about the users of chat rooms: an agent proposes them during a turn, and the operator
//! edits them.

use super::commands::{NewRoomFact, RoomFactChange};
use crate::{
    Id, Instant, Refusal, Result, Sensitivity,
    draft::{Draft, Editable},
    limits, normalise,
    policy::rules,
    record::{Audience, Category, Heard, RoomFact, RoomPerson},
    text::validate,
};

/// Reads the time at which a fact expires, if one is given.
fn expiry(given: &Option<String>) -> Result<Option<Instant>> {
    given
        .as_ref()
        .map(|time| time.parse().map_err(|problem| Refusal::invalid("expires_at", problem)))
        .transpose()
}

/// Checks a room fact by the same rules as a fact that is an assertion, and fills in its search
/// text.
fn checked_fact(draft: &Draft, mut fact: RoomFact, by_agent: bool) -> Result<RoomFact> {
    validate::confidence(fact.confidence)?;
    fact.search = normalise::searchable(&validate::statement("statement", &fact.statement)?);
    rules::check_category(draft, fact.kind, by_agent)?;
    Ok(fact)
}

/// Returns the id of the room person who spoke. It adds them if they are new, and updates their
/// display name. A turn cannot see this record, so its reply does not show whether they were known.
fn room_person(draft: &mut Draft, heard: &Heard, display_name: Option<String>) -> Id {
    match draft.state.keyed::<RoomPerson>(heard.user_key()).pop().map(Editable::from) {
        Some(known) if display_name.is_none() || display_name == known.body.display_name => {
            known.id
        }
        Some(known) => {
            draft.revise(Editable { body: RoomPerson { display_name, ..known.body }, ..known })
        }
        None => {
            let Heard { platform, community, user, .. } = heard.clone();
            draft
                .add(Sensitivity::Sensitive, RoomPerson { platform, community, user, display_name })
        }
    }
}

/// Stores a fact about the user of a turn, and returns its id. If the same fact is stored already
/// for the same audience, that one is returned.
pub fn propose(draft: &mut Draft, new: &NewRoomFact) -> Result<Id> {
    let heard = new.heard()?;
    let usual = draft.context.ceiling.min(Sensitivity::Sensitive);
    let old = new.replaces.map(|id| draft.find::<RoomFact>("replaces", id)).transpose()?;
    let sensitivity = draft
        .classify(new.sensitivity.or(old.as_ref().map(|old| old.sensitivity)).or(Some(usual)))?;
    let audience =
        new.audience.or(old.as_ref().map(|old| old.body.audience)).unwrap_or(Audience::Channel);
    // If a fact could be replaced by one with another audience, one room could tell that something
    // was said in another.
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
    let name = new
        .display_name
        .as_ref()
        .map(|name| validate::line("display_name", name, limits::NAME_CHARS));
    let fact = RoomFact {
        person: room_person(draft, &heard, name.transpose()?),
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
    let fact = checked_fact(draft, fact, true)?;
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
        draft.revise(Editable { body: RoomFact { replaced_by: Some(id), ..old.body }, ..old });
    }
    Ok(id)
}

/// Applies the operator's change to a room fact.
pub fn edit(draft: &mut Draft, id: Id, change: &RoomFactChange) -> Result<Id> {
    let mut stored = draft.find::<RoomFact>("id", id)?.expecting(change.expected_revision)?;
    let old = stored.body;
    let fact = RoomFact {
        statement: change.statement.clone().unwrap_or(old.statement),
        audience: change.audience.unwrap_or(old.audience),
        kind: change.kind.unwrap_or(old.kind),
        confidence: change.confidence.or(old.confidence),
        expires_at: change.expires_at.as_ref().map_or(Ok(old.expires_at), expiry)?,
        ..old
    };
    stored.body = checked_fact(draft, fact, false)?;
    Ok(draft.revise(stored))
}
