//! Who wrote an imported item, and who else took part in it.

use std::ops::Range;

use itertools::Itertools;

use super::commands::{ChatTurn, ImportedItem, ImportedMessage, ItemKind};
use crate::{
    Id, Sensitivity,
    draft::Draft,
    identity::{enrolment, mentions},
    normalise,
    record::{Author, Fingerprint, Label, Mention, Reason, Resolution, Role},
    text::validate,
};

/// Someone other than the owner who sent or received an item.
pub struct Correspondent<'a> {
    /// Their address or number or, in a chat between people, their name.
    pub label: Label,
    pub role: Role,
    /// Where the label is in the item's text. It is empty if the text does not have it.
    span: Range<usize>,
    /// The display name that came with their address.
    name: Option<&'a str>,
    /// Whether this item adds them to the directory if they are not in it.
    pub admits: bool,
}

/// An imported item whose parties have been read.
pub struct Addressed<'a> {
    pub kind: &'a ItemKind,
    pub message: &'a ImportedMessage,
    pub fingerprint: Fingerprint,
    pub author: Author,
    pub others: Vec<Correspondent<'a>>,
}

impl Correspondent<'_> {
    /// Whether they were forgotten. A chat calls them by the name that the owner saved them under, so
    /// even a name of one word, such as "Mum", is taken for the forgotten person's.
    pub fn is_forgotten(&self, draft: &Draft) -> bool {
        let secret = &draft.context.secret;
        let fingerprint = match self.label.kind.is_contact() {
            true => secret.address(&self.label),
            false => secret.stored_name(&self.label),
        };
        draft.state.suppresses(&fingerprint)
    }
}

impl<'a> Addressed<'a> {
    /// Reads the parties of an item. The owner wrote a mail if the sender's address is one of theirs.
    pub fn new(draft: &Draft, ImportedItem { kind, message }: &'a ImportedItem) -> Self {
        let owner = draft.state.owner();
        let country = draft.state.country();
        let labelled = message.parties.iter().filter_map(|party| {
            Some(Correspondent {
                label: normalise::contact(message.text.get(party.span.clone())?, country)?,
                role: party.role,
                span: party.span.clone(),
                name: party.name.as_deref(),
                admits: party.may_join,
            })
        });
        // The organizer of a meeting is often listed among its attendees too.
        let is_meeting = *kind == ItemKind::Meeting;
        let (own, mut others): (Vec<_>, Vec<_>) = labelled
            .unique_by(|one| ((!is_meeting).then_some(one.role), one.label.normalised.clone()))
            .partition(|one| owner.is_some_and(|owner| owner.has_address(&one.label, message.at)));
        let is_from_owner = own.iter().any(|one| one.role == Role::Sender) && !is_meeting;
        let author =
            message.author.unwrap_or(if is_from_owner { Author::Owner } else { Author::Other });
        // People join if the owner wrote to them, or was invited to a meeting with them.
        let owner_took_part = if is_meeting { !own.is_empty() } else { author == Author::Owner };
        others.iter_mut().for_each(|other| other.admits &= owner_took_part);
        if let ItemKind::ChatTurn(turn) = kind {
            others.extend(chat_correspondent(turn, author, country));
        }
        let fingerprint = draft.context.secret.imported(&message.digest);
        Addressed { kind, message, fingerprint, author, others }
    }

    /// Appends the mention of a correspondent in the stored item `source`, and returns its id.
    pub fn add_mention(
        &self,
        draft: &mut Draft,
        other: &Correspondent,
        source: Id,
        origin: Id,
        sensitivity: Sensitivity,
    ) -> Id {
        let mention = Mention {
            source,
            message: self.fingerprint.hash.clone(),
            start: other.span.start,
            end: other.span.end,
            label: other.label.clone(),
            name: other.name.and_then(|name| validate::name("name", name).ok()),
            role: other.role,
            at: self.message.at,
            context: origin,
            // A chat export calls each speaker by the name that the owner saved them under.
            by_owner: self.author == Author::Owner || !other.label.kind.is_contact(),
            admits: other.admits,
            resolution: Resolution::none(Reason::Unknown),
            described: None,
        };
        mentions::add(draft, sensitivity, mention)
    }
}

fn chat_correspondent<'a>(
    turn: &ChatTurn,
    author: Author,
    country: Option<&str>,
) -> Option<Correspondent<'a>> {
    let written = turn.correspondent.as_deref()?;
    Some(Correspondent {
        label: normalise::contact(written, country).or_else(|| enrolment::name_label(written))?,
        role: if author == Author::Owner { Role::Recipient } else { Role::Sender },
        span: 0..0,
        name: None,
        admits: turn.may_join,
    })
}
