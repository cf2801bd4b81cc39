//! Storing a batch of imported items. Each is stored once, with a delivery for every copy of it. A
//! message or a meeting also gets a mention for each correspondent, and an interaction.

use std::borrow::Cow;

use itertools::Itertools;

use super::{
    commands::{ImportOutcome, ImportedItem, ItemKind},
    contacts,
    correspondents::{Addressed, Correspondent},
    delivery, history,
};
use crate::{
    Id, Kind, Lookup, Result,
    draft::{Draft, Editable, editable},
    formation::{findings::Who, ingest},
    identity::mentions,
    record::{
        Attribution, Author, Channel, Direction, Evidence, Identifier, Import, Interaction,
        Mention, Message, Participant, Provenance, Role, Source, Withholding,
    },
    sources::forgotten,
};

/// Stores a batch of items, and returns what became of each. If the state lacks what they need, it
/// returns nothing at once, and the caller loads that and decides again.
pub fn receive_all(
    draft: &mut Draft,
    import: &Editable<Import>,
    items: &[ImportedItem],
) -> Result<Vec<ImportOutcome>> {
    let all = items.iter().map(|item| Addressed::new(draft, item)).collect_vec();
    look_ahead(draft, import.body.origin, &all);
    if draft.state.is_lacking() {
        return Ok(Vec::new());
    }
    let cards = contacts::CardBatch::new(draft, import.id, items);
    let outcomes = all.iter().map(|addressed| match addressed.kind {
        ItemKind::Contact(contact) => {
            contacts::receive(draft, import, &cards, addressed.message, contact)
        }
        _ => receive(draft, import, addressed),
    });
    outcomes.collect()
}

/// Makes the lookups that nearly every batch needs, and ignores their answers. A partial state then
/// loads them in bulk, and the batch is seldom decided more than once.
fn look_ahead(draft: &Draft, account: Option<Id>, all: &[Addressed]) {
    let state = &*draft.state;
    let view = draft.view();
    state.policy();
    for addressed in all {
        state.suppresses(&addressed.fingerprint);
        for stored in state.keyed::<Source>(Message::imported_key(&addressed.fingerprint.hash)) {
            state.root(stored.id());
        }
    }
    let others = all.iter().flat_map(|addressed| &addressed.others);
    let labels = others.map(|other| (&other.label, other.admits));
    for (label, admits) in labels.unique_by(|(label, admits)| (&label.normalised, *admits)) {
        let was_lacking = !state.knows(Lookup::Key(label.key(Kind::Identifier)));
        state.suppresses(&draft.context.secret.address(label));
        account
            .iter()
            .for_each(|account| state.want(Lookup::Key(Mention::mapping_key(*account, label))));
        state.want(Lookup::Key(label.key(Kind::Organization)));
        let holders = state.keyed::<Identifier>(label.key(Kind::Identifier));
        for member in holders.iter().flat_map(|identifier| view.members(identifier.person)) {
            state.want(Lookup::Referrers(member, Kind::Identifier));
        }
        if admits && holders.is_empty() && !was_lacking {
            state.want(Lookup::Key(label.key(Kind::Mention)));
        }
    }
}

/// Stores one copy of a message or a meeting, unless it is suppressed.
fn receive(
    draft: &mut Draft,
    import: &Editable<Import>,
    addressed: &Addressed,
) -> Result<ImportOutcome> {
    let Addressed { message, fingerprint, author, .. } = addressed;
    let sensitivity = import.sensitivity;
    let stored = delivery::find_stored(draft, fingerprint);
    let (forgotten, others): (Vec<_>, Vec<_>) =
        addressed.others.iter().partition(|other| other.is_forgotten(draft));
    // A message from a forgotten person, or to nobody else, is not stored.
    let is_theirs = forgotten.iter().any(|other| other.role == Role::Sender || others.is_empty());
    if draft.state.suppresses(fingerprint) || (stored.is_none() && is_theirs) {
        return Ok(ImportOutcome::Suppressed);
    }
    let copy = delivery::new_delivery(draft, import, message, stored.as_ref())?;
    if let Some(stored) = stored {
        delivery::add_further_copy(draft, &stored, copy, sensitivity);
        if lacks_only_the_text(&stored.body, addressed) && forgotten.is_empty() {
            add_text(draft, stored, addressed);
            return Ok(ImportOutcome::Imported);
        }
        match addressed.kind {
            ItemKind::Meeting => admit_attendees(draft, stored.id, addressed),
            _ => attribute_to_owner(draft, stored, addressed),
        }
        return Ok(ImportOutcome::Duplicate);
    }
    let source = copy.source;
    let origin = copy.origin;
    delivery::add_first_copy(draft, message, fingerprint, *author, copy, sensitivity);
    let add_mention = |other| addressed.add_mention(draft, other, source, origin, sensitivity);
    let mentions = others.into_iter().map(add_mention).collect_vec();
    let names_forgotten = !forgotten.is_empty();
    if !mentions.is_empty() {
        // The summary of a message that also went to someone forgotten may well name them.
        let summary = Some(&message.summary).filter(|text| !text.is_empty() && !names_forgotten);
        history::add_interaction(draft, addressed, source, sensitivity, &mentions, summary);
    }
    // With a forgotten recipient left out, "you" could be taken for the wrong person, so no claims
    // are formed.
    if names_forgotten {
        forgotten::withhold(draft, Withholding::new(source, [Withholding::WHOLE_MESSAGE]));
    } else {
        form_records(draft, source, addressed);
    }
    Ok(ImportOutcome::Imported)
}

/// Forms records from a new message. In a group chat "you" could be any member, so the findings
/// that are about "you" are left out.
fn form_records(draft: &mut Draft, source: Id, addressed: &Addressed) {
    let mut findings = Cow::Borrowed(&addressed.message.findings);
    if matches!(addressed.kind, ItemKind::ChatTurn(turn) if turn.is_group) {
        let found = &mut findings.to_mut().found;
        found.retain(|finding| !finding.found.parties().contains(&Who::Addressee));
    }
    ingest::form_records(draft, source, &findings);
}

/// Whether a text message was stored without its words, and this copy has them. The stored headers
/// must be the same, because the mentions hold offsets into them.
fn lacks_only_the_text(stored: &Source, addressed: &Addressed) -> bool {
    let message = addressed.message;
    message.channel == Some(Channel::Sms)
        && stored.message().is_some_and(|stored| stored.form.passages.is_empty())
        && !message.passages.is_empty()
        && message.text.starts_with(&stored.text)
}

/// Gives a stored text message its words, and forms records from them.
fn add_text(draft: &mut Draft, mut stored: Editable<Source>, addressed: &Addressed) {
    let message = addressed.message;
    stored.body.text.clone_from(&message.text);
    if let Provenance::Message(details) = &mut stored.body.provenance {
        details.form.passages.clone_from(&message.passages);
        details.form.truncated = message.truncated;
    }
    let source = draft.revise(stored);
    ingest::form_records(draft, source, &message.findings);
}

/// Lets the people of a stored meeting join the directory, if one of its attendees has since turned
/// out to be the owner.
fn admit_attendees(draft: &mut Draft, source: Id, addressed: &Addressed) {
    for mut mention in editable(draft.state.referrers::<Mention>(source)) {
        let label = mention.body.label.clone();
        let admits =
            addressed.others.iter().any(|other| other.admits && other.label.same_as(&label));
        if admits && !mention.body.admits && mention.body.resolution.person.is_none() {
            mention.body.admits = true;
            draft.revise(mention);
            mentions::revisit(draft, &label);
        }
    }
}

/// Corrects a stored mail whose sender has since turned out to be the owner. Its interaction
/// becomes outgoing unless it was corrected, and its recipients may now be added to the directory.
fn attribute_to_owner(draft: &mut Draft, mut stored: Editable<Source>, addressed: &Addressed) {
    match &mut stored.body.provenance {
        Provenance::Message(message)
            if (message.author, addressed.author) == (Author::Other, Author::Owner) =>
        {
            message.author = Author::Owner
        }
        _ => return,
    }
    let source = draft.revise(stored);
    for link in editable(draft.state.referrers::<Evidence>(source)) {
        let Some(mut interaction) =
            draft.state.get::<Interaction>(link.body.subject).map(Editable::from)
        else {
            continue;
        };
        if interaction.number == 1 && interaction.body.attribution == Attribution::Observed {
            interaction.body.direction = Some(Direction::Outgoing);
            for mut participant in editable(draft.state.parts::<Participant>(interaction.id)) {
                if participant.body.role == Role::Sender {
                    participant.body.listed = false;
                    draft.revise(participant);
                }
            }
            draft.revise(interaction);
        }
    }
    for Correspondent { label, .. } in addressed.others.iter().filter(|other| other.admits) {
        let mut mentions = editable(draft.state.referrers::<Mention>(source)).into_iter();
        if let Some(mut mention) = mentions.find(|mention| mention.body.label.same_as(label)) {
            mention.body.by_owner = true;
            mention.body.admits = true;
            let is_open = mention.body.resolution.person.is_none();
            draft.revise(mention);
            if is_open {
                mentions::revisit(draft, label);
            }
        }
    }
}
