//! Storing the cards of an address book.
//!
//! `text` checks a card's values and writes them out as the text of a source. `subject` decides whom
//! the card is for, `person` gives them its names and addresses, and `claims` gives them its job,
//! birthday, note and ties. `relations` says what a word such as "mother" means, and `slots` which
//! stored claims a new one repeats or replaces. The tests are in `card_suite`.

mod batch;
mod claims;
mod person;
mod relations;
mod slots;
mod stored;
mod subject;
mod text;

pub use batch::CardBatch;

use self::{stored::NewCard, subject::Subject, text::CardText};
use super::{
    card::Contact,
    commands::{ImportOutcome, ImportedMessage},
    delivery,
};
use crate::{
    Result,
    draft::{Draft, Editable},
    record::{Author, Form, Import, Message, Party, Provenance, Source},
};

/// Who a search or a brief says that the words of a card are from.
const SPEAKER: &str = "address book";

/// Stores one card. `message` has its digest, its time if it has one, and its groups as folders.
pub fn receive(
    draft: &mut Draft,
    import: &Editable<Import>,
    batch: &CardBatch,
    message: &ImportedMessage,
    contact: &Contact,
) -> Result<ImportOutcome> {
    let sensitivity = import.sensitivity;
    let fingerprint = draft.context.secret.imported(&message.digest);
    if draft.state.suppresses(&fingerprint) {
        return Ok(ImportOutcome::Suppressed);
    }
    if let Some(stored) = delivery::find_stored(draft, &fingerprint) {
        let copy = delivery::new_delivery(draft, import, message, Some(&stored))?;
        delivery::add_further_copy(draft, &stored, copy, sensitivity);
        return Ok(ImportOutcome::Duplicate);
    }
    let card = CardText::new(draft, contact);
    let earlier = stored::earlier_cards(draft, batch, &card);
    let subject = subject::find(draft, batch, &card, &earlier);
    if subject == Subject::Forgotten {
        return Ok(ImportOutcome::Suppressed);
    }
    let copy = delivery::new_delivery(draft, import, message, None)?;
    let form = Form {
        imported: true,
        speaker: Some(SPEAKER.into()),
        truncated: card.is_truncated,
        // The fields of a card are all that is drawn from it, so no model needs to read its text.
        proposed: true,
        card: Some(card.keys.clone()),
        ..Form::default()
    };
    let key = fingerprint.hash;
    let details = Message { origin: copy.origin, key: key.clone(), author: Author::Other, form };
    let provenance = Provenance::Message(details);
    let new = NewCard {
        text: &card,
        source: copy.source,
        origin: copy.origin,
        key,
        edited_at: message.at.known(),
        at: message.at.known().unwrap_or(draft.now()).min(draft.now()),
        sensitivity,
    };
    let source = Source { text: card.text.clone(), at: message.at, provenance };
    draft.create(copy.source, sensitivity, source);
    draft.add(sensitivity, copy);
    let party = match subject {
        Subject::Known(id) => person::update(draft, batch, &new, id, &earlier),
        Subject::New => person::add(draft, batch, &new),
        Subject::Owner => Some(Party::Owner),
        Subject::Nobody | Subject::Forgotten => None,
    };
    claims::record(draft, &new, party, &earlier);
    Ok(ImportOutcome::Imported)
}
