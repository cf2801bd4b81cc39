//! Storing a message with its mentions, and citing it as evidence.

use super::{
    draft::{Draft, Held},
    erasure::suppressed,
    identity::mention,
    text,
};
use crate::{
    Id, Instant, Refusal, Result, Revision, Sensitivity,
    command::{Citation, NewMention, NewSource, Ref},
    identity::is_role_phrase,
    limits,
    record::{
        Assertion, Author, Authority, Erasure, Evidence, Form, IdentifierKind, Mention, Message,
        Origin, OriginKind, Provenance, Reason, Resolution, Role, Source, Support, Withholding,
    },
};

pub fn create(draft: &mut Draft, new: &NewSource, form: Form) -> Result<Id> {
    let sensitivity = draft.classify(new.sensitivity)?;
    let key = text::line("key", &new.key, limits::IDENTIFIER_CHARS)?;
    let text = text::prose("text", &new.text, limits::SOURCE_CHARS)?;
    let at = draft.past("sent_at", &new.sent_at)?;
    let most = if new.role == Author::Assistant { 0 } else { limits::MENTIONS };
    text::count("mentions", new.mentions.len(), 0, most)?;
    check_not_awaiting_suppression(draft, at, &text)?;
    let print = draft.context.secret.message(at, &text);
    if draft.state.suppresses(&print) {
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
    let mentions = text::each("mentions", &new.mentions, |asked| {
        checked(draft, new, asked, (id, origin, at, &print.hash))
    })?;
    draft.create(id, sensitivity, Source { text, at, provenance: Provenance::Message(message) });
    let mut of_the_forgotten = Vec::new();
    for found in mentions {
        match (is_forgotten(draft, &found), found.role) {
            (false, _) => _ = mention::add(draft, sensitivity, found),
            (true, Role::Mentioned) => of_the_forgotten.push(found.start..found.end),
            (true, _) => of_the_forgotten.push(Withholding::WHOLE_MESSAGE),
        }
    }
    withhold(draft, Withholding::new(id, of_the_forgotten));
    Ok(id)
}

/// Records that some words must not be found, unless that is known already or the message is gone.
pub fn withhold(draft: &mut Draft, mut words: Withholding) {
    if words.spans.is_empty() {
        return;
    }
    let message = draft.state.get::<Source>(words.source).filter(|one| one.message().is_some());
    let Some(sensitivity) = message.map(|message| message.revision.level) else { return };
    let earlier = draft.state.parts::<Withholding>(words.source);
    let covered = earlier.iter().flat_map(|earlier| &earlier.body.spans);
    words.spans.retain(|new| !covered.clone().any(|old| old[0] <= new[0] && new[1] <= old[1]));
    if !words.spans.is_empty() {
        draft.add(sensitivity, words);
    }
}

/// A message that was stored before may have suppressions still to come, of itself or of its mentions, so it
/// waits for cleanup. Any other message is accepted at once.
fn check_not_awaiting_suppression(draft: &Draft, at: Instant, text: &str) -> Result<()> {
    check_no_cleanup(draft).or_else(|pending| {
        let key = Source::words_key(at, text);
        let is_stored = !draft.state.keyed::<Source>(key).is_empty();
        if draft.state.is_doomed(key) || is_stored { Err(pending) } else { Ok(()) }
    })
}

/// An erasure suppresses messages as it blanks them, so work on stored or imported messages waits for it.
pub fn check_no_cleanup(draft: &Draft) -> Result<()> {
    let is_clear = draft.state.keyed::<Erasure>(Erasure::unfinished_key()).is_empty();
    is_clear.then_some(()).ok_or(Refusal::CleanupPending)
}

/// A mention of someone forgotten is not even kept.
pub fn is_forgotten(draft: &Draft, mention: &Mention) -> bool {
    let prints =
        [draft.context.secret.mention(mention), draft.context.secret.address(&mention.label)];
    prints.iter().filter(|print| draft.state.suppresses(print)).count() > 0
}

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

/// The conversation or account of that name, which is as private as its least private message.
pub fn named_origin(
    draft: &mut Draft,
    kind: OriginKind,
    name: &str,
    sensitivity: Sensitivity,
) -> Result<Id> {
    let origin = Origin { kind, name: text::line(kind.into(), name, limits::IDENTIFIER_CHARS)? };
    Ok(match draft.state.keyed::<Origin>(origin.key()).pop().map(Held::from) {
        Some(known) if known.sensitivity <= sensitivity => known.id,
        Some(known) => draft.revise(Held { sensitivity, ..known }),
        None => draft.add(sensitivity, origin),
    })
}

/// Where a quote lies in a text.
pub fn span(text: &str, quote: &str, start: Option<usize>) -> Result<(usize, usize)> {
    let found = start.or_else(|| text.find(quote));
    let found = found.filter(|at| {
        !quote.is_empty() && text.get(*at..).is_some_and(|rest| rest.starts_with(quote))
    });
    let problem = "must be exact words of the source's text, at `start` if that is given";
    found.map(|at| (at, at + quote.len())).ok_or(Refusal::invalid("quote", problem))
}

fn checked(
    draft: &Draft,
    new: &NewSource,
    asked: &NewMention,
    (source, context, at, message): (Id, Id, Instant, &str),
) -> Result<Mention> {
    let (start, end) = span(&new.text, &asked.quote, asked.start)?;
    let usual =
        if is_role_phrase(&asked.quote) { IdentifierKind::Role } else { IdentifierKind::Name };
    let kind = asked.kind.unwrap_or(usual);
    let country = asked.country.as_deref().or(draft.state.country());
    let label = text::label(kind, &asked.quote, asked.namespace.as_deref(), country).map_err(
        |refusal| match refusal {
            Refusal::Invalid { field, problem } if field == "value" => {
                Refusal::invalid("quote", problem)
            }
            other => other,
        },
    )?;
    if asked.name.as_ref().is_some_and(|name| !kind.is_contact() || !new.text.contains(name)) {
        return Err(Refusal::invalid("name", "must be in the text, and go with an address"));
    }
    let role = asked.role.unwrap_or(Role::Mentioned);
    let selected = asked.person_id.map(|person| draft.person("person_id", person)).transpose()?;
    Ok(Mention {
        source,
        message: message.to_owned(),
        start,
        end,
        label,
        name: asked.name.as_ref().map(|name| text::name("name", name)).transpose()?,
        role,
        at,
        context,
        by_owner: new.role == Author::Owner,
        admits: new.role == Author::Owner
            && (asked.tied_to_owner || (kind.is_contact() && role == Role::Recipient)),
        resolution: selected
            .map_or(Resolution::none(Reason::Unknown), |id| Resolution::to(id, Reason::Selected)),
        described: None,
    })
}

/// A checked citation, ready to be linked.
pub struct Cited {
    pub at: Instant,
    pub authority: Authority,
    pub sensitivity: Sensitivity,
    pub link: Evidence,
}

/// Cites a message as a whole, without quoting it.
pub fn message(draft: &Draft, field: &str, source: Ref) -> Result<(Cited, String)> {
    let source = draft.find::<Source>(field, source)?;
    let authority = match &source.body.provenance {
        Provenance::Message(Message { author: Author::Owner, .. }) if draft.by_owner() => {
            Authority::OwnerStated
        }
        // Nothing checks that the words bear the claim out, so it is still only the agent's.
        Provenance::Message(Message { author: Author::Owner, .. }) => Authority::Agent,
        Provenance::Message(Message { author: Author::Other, .. }) => Authority::Reported,
        _ => return Err(Refusal::invalid(field, "must be a message, and not an assistant's")),
    };
    let link = Evidence::bare(Id::NIL, source.id);
    Ok((
        Cited { at: source.body.at, authority, sensitivity: source.sensitivity, link },
        source.body.text,
    ))
}

pub fn citations(draft: &Draft, asked: &[Citation]) -> Result<Vec<Cited>> {
    text::count("evidence", asked.len(), 0, limits::CITATIONS)?;
    text::each("evidence", asked, |asked| {
        let (mut cited, text) = message(draft, "source_id", asked.source_id)?;
        (cited.link.start, cited.link.end) = span(&text, &asked.quote, asked.start)?;
        cited.link.quote = text::statement("quote", &asked.quote)?;
        cited.link.support = asked.support.unwrap_or(Support::Whole);
        Ok(cited)
    })
}

/// Refuses to draw a removed claim from the same words again.
pub fn check_not_removed(draft: &Draft, claim: &Assertion, cited: &[Cited]) -> Result<()> {
    let prints =
        cited.iter().map(|cited| draft.context.secret.claim(claim, cited.at, &cited.link.quote));
    match prints.filter(|print| draft.state.suppresses(print)).count() {
        0 => Ok(()),
        _ => Err(suppressed("evidence")),
    }
}

/// Links citations to the revision of `subject` just appended. Words that already support it,
/// from revision `since` on, count once.
pub fn link(draft: &mut Draft, subject: Id, since: u32, citations: Vec<Cited>) {
    let Some(&Revision { number, sensitivity, .. }) = draft.state.record(subject) else { return };
    for Cited { link, sensitivity: of_source, .. } in citations {
        let place = |link: &Evidence| (link.source, link.start, link.end, link.support);
        let known = draft.state.parts::<Evidence>(subject);
        if !known.iter().any(|old| old.body.revision >= since && place(old) == place(&link)) {
            draft.add(sensitivity.max(of_source), Evidence { subject, revision: number, ..link });
        }
    }
}
