//! Storing imported messages. Each message is stored once, with a delivery for every copy of it, a
//! mention for each correspondent, and an interaction.

use itertools::Itertools;

use super::commands::{Addressee, ImportOutcome, ImportedMessage};
use crate::{
    Id, Kind, Lookup, Refusal, Result, Sensitivity, When,
    draft::{Draft, Editable, editable},
    formation::ingest,
    identity::mentions,
    normalise,
    record::{
        Attribution, Author, Channel, Delivery, Direction, Evidence, Fingerprint, Form, Identifier,
        Import, Interaction, InteractionKind, Label, Mention, Message, OriginKind, Participant,
        Party, Provenance, Reason, Resolution, Role, Source, Status, Summary, Withholding,
    },
    sources::{forgotten, messages},
    text::validate,
};

/// A sender or recipient of an imported message, other than the owner.
struct Correspondent<'a> {
    party: &'a Addressee,
    label: Label,
}

/// An imported message whose addresses have been read.
struct Addressed<'a> {
    message: &'a ImportedMessage,
    fingerprint: Fingerprint,
    author: Author,
    others: Vec<Correspondent<'a>>,
}

impl<'a> Addressed<'a> {
    /// Reads the addresses of a message. The owner wrote it if the sender's address is one of
    /// theirs.
    fn new(draft: &Draft, message: &'a ImportedMessage) -> Self {
        let owner = draft.state.owner();
        let country = draft.state.country();
        let labelled = message.parties.iter().filter_map(|party| {
            let label = normalise::contact(message.text.get(party.span.clone())?, country)?;
            Some(Correspondent { party, label })
        });
        let (own, others): (Vec<_>, Vec<_>) = labelled
            .unique_by(|one| (one.party.role, one.label.normalised.clone()))
            .partition(|one| owner.is_some_and(|owner| owner.has_address(&one.label, message.at)));
        let is_own = own.iter().any(|one| one.party.role == Role::Sender);
        let author = message.author.unwrap_or(if is_own { Author::Owner } else { Author::Other });
        Addressed {
            message,
            fingerprint: draft.context.secret.imported(&message.digest),
            author,
            others,
        }
    }
}

/// Stores a batch of messages, and returns what became of each. If the state lacks what they need,
/// it returns nothing at once, and the caller loads that and decides again.
pub fn receive_all(
    draft: &mut Draft,
    import: &Editable<Import>,
    messages: &[ImportedMessage],
) -> Result<Vec<ImportOutcome>> {
    let all = messages.iter().map(|message| Addressed::new(draft, message)).collect_vec();
    look_ahead(draft, import.body.origin, &all);
    if draft.state.is_lacking() {
        return Ok(Vec::new());
    }
    all.iter().map(|addressed| receive(draft, import, addressed)).collect()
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
    let labels = all.iter().flat_map(|addressed| {
        addressed
            .others
            .iter()
            .map(|other| (&other.label, other.party.may_join && addressed.author == Author::Owner))
    });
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

/// Stores one copy of a message, unless it is suppressed.
fn receive(
    draft: &mut Draft,
    import: &Editable<Import>,
    addressed: &Addressed,
) -> Result<ImportOutcome> {
    let message = addressed.message;
    let sensitivity = import.sensitivity;
    let stored = draft
        .state
        .keyed::<Source>(Message::imported_key(&addressed.fingerprint.hash))
        .pop()
        .map(Editable::from);
    let is_forgotten = |label: &Label| draft.state.suppresses(&draft.context.secret.address(label));
    let (forgotten, others): (Vec<_>, Vec<_>) =
        addressed.others.iter().partition(|other| is_forgotten(&other.label));
    // A message from a forgotten person, or to nobody else, is not stored.
    let is_theirs =
        forgotten.iter().any(|other| other.party.role == Role::Sender || others.is_empty());
    if draft.state.suppresses(&addressed.fingerprint) || (stored.is_none() && is_theirs) {
        return Ok(ImportOutcome::Suppressed);
    }
    let origin = match &message.conversation {
        Some(name) => messages::named_origin(draft, OriginKind::Conversation, name, sensitivity)?,
        None => import.body.origin.ok_or(Refusal::required("account"))?,
    };
    let source = stored.as_ref().map_or_else(|| draft.mint(), |stored| stored.id);
    let ImportedMessage { folders, message_id, thread, .. } = message;
    let copy = Delivery {
        source,
        origin,
        import: import.id,
        folders: folders.clone(),
        message_id: message_id.clone(),
        thread: thread.clone(),
    };
    let Some(stored) = stored else {
        add_message(draft, addressed, copy, sensitivity);
        let mentions = add_mentions(draft, addressed, &others, source, origin, sensitivity);
        let names_forgotten = !forgotten.is_empty();
        if !mentions.is_empty() {
            // The summary of a message that also went to someone forgotten may well name them.
            let summary =
                Some(&message.summary).filter(|text| !text.is_empty() && !names_forgotten);
            add_interaction(draft, addressed, source, sensitivity, &mentions, summary);
        }
        // With a forgotten recipient left out, "you" could be taken for the wrong person, so no
        // claims are formed.
        if names_forgotten {
            forgotten::withhold(draft, Withholding::new(source, [Withholding::WHOLE_MESSAGE]));
        } else {
            ingest::form_records(draft, source, &message.findings);
        }
        return Ok(ImportOutcome::Imported);
    };
    // Each import has a delivery of its own, so that the message stays until every import that
    // brought it is undone.
    let is_same = |known: &Delivery| {
        known.import == import.id
            && (known.origin, &known.folders, &known.message_id) == (origin, folders, message_id)
    };
    if !draft.state.parts::<Delivery>(source).iter().any(|known| is_same(known)) {
        draft.add(sensitivity.max(stored.sensitivity), copy);
    }
    attribute_to_owner(draft, stored, addressed);
    Ok(ImportOutcome::Duplicate)
}

/// Appends a new message, with the delivery of its first copy.
fn add_message(draft: &mut Draft, addressed: &Addressed, copy: Delivery, sensitivity: Sensitivity) {
    let message = addressed.message;
    let form = Form {
        imported: true,
        channel: message.channel,
        timezone: message.timezone.clone(),
        speaker: message.speaker.clone(),
        passages: message.passages.clone(),
        truncated: message.truncated,
        proposed: false,
    };
    let key = addressed.fingerprint.hash.clone();
    let provenance =
        Provenance::Message(Message { origin: copy.origin, key, author: addressed.author, form });
    draft.create(
        copy.source,
        sensitivity,
        Source { text: message.text.clone(), at: message.at, provenance },
    );
    draft.add(sensitivity, copy);
}

/// Appends a mention for each of some correspondents, and returns their ids.
fn add_mentions(
    draft: &mut Draft,
    addressed: &Addressed,
    others: &[&Correspondent],
    source: Id,
    origin: Id,
    sensitivity: Sensitivity,
) -> Vec<Id> {
    let by_owner = addressed.author == Author::Owner;
    let mentions = others.iter().map(|Correspondent { party, label }| {
        let mention = Mention {
            source,
            message: addressed.fingerprint.hash.clone(),
            start: party.span.start,
            end: party.span.end,
            label: label.clone(),
            name: party.name.as_ref().and_then(|name| validate::name("name", name).ok()),
            role: party.role,
            at: addressed.message.at,
            context: origin,
            by_owner,
            admits: by_owner && party.may_join,
            resolution: Resolution::none(Reason::Unknown),
            described: None,
        };
        mentions::add(draft, sensitivity, mention)
    });
    mentions.collect()
}

/// Appends the interaction that a message is, with a participant for each of its `mentions`.
fn add_interaction(
    draft: &mut Draft,
    addressed: &Addressed,
    source: Id,
    sensitivity: Sensitivity,
    mentions: &[Id],
    summary: Option<&String>,
) {
    let channel = addressed.message.channel;
    let occurred = addressed.message.at.known();
    let status = Status::Active;
    let kind = if channel == Some(Channel::Email) {
        InteractionKind::Email
    } else {
        InteractionKind::Message
    };
    let body = Interaction {
        kind,
        channel,
        attribution: Attribution::Observed,
        direction: Some(if addressed.author == Author::Owner {
            Direction::Outgoing
        } else {
            Direction::Incoming
        }),
        occurred: occurred.map(When::sent),
        timezone: addressed.message.timezone.clone(),
        status,
        supported_since: 1,
        report: None,
    };
    let interaction = draft.add(sensitivity, body);
    let mut about = vec![source];
    for id in mentions.iter().copied() {
        let Some(mention) = draft.state.get::<Mention>(id) else { continue };
        let party = Party::Mention { mention: id, person: mention.resolution.person };
        let role = mention.role;
        about.extend(party.person());
        draft.add(
            sensitivity,
            Participant { interaction, party, role, listed: true, status, occurred, kind, channel },
        );
    }
    if let Some(text) = summary.cloned() {
        draft.add(
            sensitivity,
            Summary {
                interaction,
                text,
                about: about.into_iter().unique().collect(),
                source: None,
            },
        );
    }
    draft.add(sensitivity, Evidence::bare(interaction, source));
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
    for Correspondent { label, .. } in addressed.others.iter().filter(|other| other.party.may_join)
    {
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
