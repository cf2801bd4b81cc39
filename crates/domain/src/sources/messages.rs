//! Storing a message with its mentions, in its conversation or account.

use super::{
    citations,
    commands::{NewMention, NewSource},
    forgotten,
};
use crate::{
    Id, Instant, Refusal, Result, Sensitivity,
    draft::{Draft, Editable},
    fingerprint::suppressed,
    identity::{is_role_phrase, mentions},
    limits,
    record::{
        Author, Form, IdentifierKind, Mention, Message, Origin, OriginKind, Provenance, Reason,
        Resolution, Role, Source, Withholding,
    },
    text::validate,
};

/// What all the mentions of a new message have in common.
struct MessageFields<'a> {
    source: Id,
    origin: Id,
    at: Instant,
    /// The hash in the message's fingerprint.
    hash: &'a str,
}

/// Stores a message and its mentions, and returns its id.
///
/// The same key with the same text returns the stored message and adds nothing. A message that was
/// erased is refused. A mention of someone who was forgotten is dropped, and its words are kept out
/// of search.
pub fn create(draft: &mut Draft, new: &NewSource, form: Form) -> Result<Id> {
    let sensitivity = draft.classify(new.sensitivity)?;
    let key = validate::line("key", &new.key, limits::IDENTIFIER_CHARS)?;
    let text = validate::prose("text", &new.text, limits::SOURCE_CHARS)?;
    let at = draft.past("sent_at", &new.sent_at)?;
    let most = if new.role == Author::Assistant { 0 } else { limits::MENTIONS };
    validate::count("mentions", new.mentions.len(), 0, most)?;
    forgotten::check_not_awaiting_suppression(draft, at, &text)?;
    let fingerprint = draft.context.secret.message(at, &text);
    if draft.state.suppresses(&fingerprint) {
        return Err(suppressed("text"));
    }
    let origin = origin(draft, new, sensitivity)?;
    let message = Message { origin, key, author: new.role, form };
    if let Some(stored) = draft.state.keyed::<Source>(message.key()).pop() {
        let advice = "names another message there; send a new key";
        let is_same = stored.text == text && draft.view().shows(stored.revision);
        return is_same.then_some(stored.id()).ok_or(Refusal::conflict(
            "key",
            "key_reused",
            advice,
        ));
    }
    let id = draft.mint();
    let fields = MessageFields { source: id, origin, at, hash: &fingerprint.hash };
    let mentions = validate::each("mentions", &new.mentions, |request| {
        checked_mention(draft, new, request, &fields)
    })?;
    draft.create(id, sensitivity, Source { text, at, provenance: Provenance::Message(message) });
    let mut of_the_forgotten = Vec::new();
    for mention in mentions {
        match (forgotten::is_forgotten(draft, &mention), mention.role) {
            (false, _) => _ = mentions::add(draft, sensitivity, mention),
            (true, Role::Mentioned) => of_the_forgotten.push(mention.start..mention.end),
            (true, _) => of_the_forgotten.push(Withholding::WHOLE_MESSAGE),
        }
    }
    forgotten::withhold(draft, Withholding::new(id, of_the_forgotten));
    Ok(id)
}

/// Returns the conversation or the account that a new message names.
fn origin(draft: &mut Draft, new: &NewSource, sensitivity: Sensitivity) -> Result<Id> {
    let (kind, name) = match (&new.conversation, &new.account) {
        (Some(name), None) => (OriginKind::Conversation, name),
        (None, Some(name)) => (OriginKind::Account, name),
        _ => {
            return Err(Refusal::invalid("conversation", "or `account` is required, but not both"));
        }
    };
    named_origin(draft, kind, name, sensitivity)
}

/// Returns the id of the conversation or account of a name, and adds it if it is new. It is as
/// private as its least private message, so its sensitivity is lowered to `sensitivity` if it is
/// higher.
pub fn named_origin(
    draft: &mut Draft,
    kind: OriginKind,
    name: &str,
    sensitivity: Sensitivity,
) -> Result<Id> {
    let origin =
        Origin { kind, name: validate::line(kind.into(), name, limits::IDENTIFIER_CHARS)? };
    Ok(match draft.state.keyed::<Origin>(origin.key()).pop().map(Editable::from) {
        Some(known) if known.sensitivity <= sensitivity => known.id,
        Some(known) => draft.revise(Editable { sensitivity, ..known }),
        None => draft.add(sensitivity, origin),
    })
}

/// Checks a mention against the text of its message. It is not resolved yet, unless the writer
/// selected a person.
fn checked_mention(
    draft: &Draft,
    new: &NewSource,
    request: &NewMention,
    fields: &MessageFields,
) -> Result<Mention> {
    let (start, end) = citations::span_of(&new.text, &request.quote, request.start)?;
    let usual =
        if is_role_phrase(&request.quote) { IdentifierKind::Role } else { IdentifierKind::Name };
    let kind = request.kind.unwrap_or(usual);
    let country = request.country.as_deref().or(draft.state.country());
    let label = validate::label(kind, &request.quote, request.namespace.as_deref(), country)
        .map_err(|refusal| match refusal {
            Refusal::Invalid { field, problem } if field == "value" => {
                Refusal::invalid("quote", problem)
            }
            other => other,
        })?;
    if request.name.as_ref().is_some_and(|name| !kind.is_contact() || !new.text.contains(name)) {
        return Err(Refusal::invalid("name", "must be in the text, and go with an address"));
    }
    let role = request.role.unwrap_or(Role::Mentioned);
    let selected = request.person_id.map(|person| draft.person("person_id", person)).transpose()?;
    Ok(Mention {
        source: fields.source,
        message: fields.hash.to_owned(),
        start,
        end,
        label,
        name: request.name.as_ref().map(|name| validate::name("name", name)).transpose()?,
        role,
        at: fields.at,
        context: fields.origin,
        by_owner: new.role == Author::Owner,
        admits: new.role == Author::Owner
            && (request.tied_to_owner || (kind.is_contact() && role == Role::Recipient)),
        resolution: selected
            .map_or(Resolution::none(Reason::Unknown), |id| Resolution::to(id, Reason::Selected)),
        described: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    use crate::test_space::TestSpace;

    fn mail(author: &str, role: &str, key: &str) -> Value {
        let mention = json!({ "quote": "ana@example.org", "kind": "email", "role": role });
        let text = format!("ana@example.org: {key}");
        json!({ "create_source": {
            "account": "home", "key": key, "role": author, "sent_at": "2024-01-01",
            "text": text, "mentions": [mention],
        }})
    }

    fn person_in(space: &TestSpace, message: Id) -> Option<Id> {
        space.state.referrers::<Mention>(message)[0].resolution.person
    }

    #[test]
    fn writing_to_a_stranger_adds_them_and_resolves_their_earlier_mail() {
        let mut space = TestSpace::new();
        let received = space.write(mail("other", "sender", "first"));
        assert_eq!(person_in(&space, received), None);

        let reply = space.write(mail("owner", "recipient", "second"));

        assert!(person_in(&space, reply).is_some());
        assert_eq!(person_in(&space, received), person_in(&space, reply));
    }

    #[test]
    fn the_same_message_again_appends_nothing() {
        let mut space = TestSpace::new();
        let first = space.write(mail("other", "sender", "first"));
        let position = space.state.position();

        assert_eq!(space.write(mail("other", "sender", "first")), first);
        assert_eq!(space.state.position(), position);
    }
}
