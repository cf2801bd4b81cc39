//! Storing the text of an imported item once, with a delivery for every copy of it.

use super::commands::ImportedMessage;
use crate::{
    Refusal, Result, Sensitivity,
    draft::{Draft, Editable},
    record::{
        Author, Delivery, Fingerprint, Form, Import, Message, OriginKind, Provenance, Source,
    },
    sources::messages,
};

/// Returns the source that an earlier copy of an item was stored as, if there is one.
pub fn find_stored(draft: &Draft, fingerprint: &Fingerprint) -> Option<Editable<Source>> {
    draft.state.keyed::<Source>(Message::imported_key(&fingerprint.hash)).pop().map(Editable::from)
}

/// Builds the delivery of one copy. If the item is not `stored` yet, this gives its source a new id.
pub fn new_delivery(
    draft: &mut Draft,
    import: &Editable<Import>,
    message: &ImportedMessage,
    stored: Option<&Editable<Source>>,
) -> Result<Delivery> {
    let origin = match &message.conversation {
        Some(name) => {
            messages::named_origin(draft, OriginKind::Conversation, name, import.sensitivity)?
        }
        None => import.body.origin.ok_or(Refusal::required("account"))?,
    };
    Ok(Delivery {
        source: stored.map_or_else(|| draft.mint(), |stored| stored.id),
        origin,
        import: import.id,
        folders: message.folders.clone(),
        message_id: message.message_id.clone(),
        thread: message.thread.clone(),
    })
}

/// Appends a new item's source, with the delivery of its first copy.
pub fn add_first_copy(
    draft: &mut Draft,
    message: &ImportedMessage,
    fingerprint: &Fingerprint,
    author: Author,
    copy: Delivery,
    sensitivity: Sensitivity,
) {
    let form = Form {
        imported: true,
        channel: message.channel,
        timezone: message.timezone.clone(),
        speaker: message.speaker.clone(),
        passages: message.passages.clone(),
        truncated: message.truncated,
        proposed: false,
        card: None,
    };
    let key = fingerprint.hash.clone();
    let provenance = Provenance::Message(Message { origin: copy.origin, key, author, form });
    let source = Source { text: message.text.clone(), at: message.at, provenance };
    draft.create(copy.source, sensitivity, source);
    draft.add(sensitivity, copy);
}

/// Appends the delivery of a further copy, unless the same import has already brought that copy.
///
/// Each import has a delivery of its own, so that the item stays until every import that brought it
/// is undone.
pub fn add_further_copy(
    draft: &mut Draft,
    stored: &Editable<Source>,
    copy: Delivery,
    sensitivity: Sensitivity,
) {
    let is_same = |known: &Delivery| {
        known.import == copy.import
            && known.origin == copy.origin
            && known.folders == copy.folders
            && known.message_id == copy.message_id
    };
    if !draft.state.parts::<Delivery>(stored.id).iter().any(|known| is_same(known)) {
        draft.add(sensitivity.max(stored.sensitivity), copy);
    }
}
