//! Storing imported messages: each once, with a receipt for every copy, and its exchange.

use itertools::Itertools;

use super::{
    draft::{Draft, Held, held},
    formation,
    identity::mention,
    source, text,
};
use crate::{
    Id, Kind, Lookup, Refusal, Result, Sensitivity, When,
    command::{Addressee, Arrival, Fate},
    normalise,
    record::{
        Attribution, Author, Channel, Delivery, Direction, Evidence, Fingerprint, Form, Identifier,
        Import, Interaction, InteractionKind, Label, Mention, Message, OriginKind, Participant,
        Party, Provenance, Reason, Resolution, Role, Source, Status, Summary, Withholding,
    },
};

/// An arrival, with its addresses read and the owner's left out.
struct Addressed<'a> {
    arrival: &'a Arrival,
    print: Fingerprint,
    author: Author,
    others: Vec<(&'a Addressee, Label)>,
}

impl<'a> Addressed<'a> {
    fn new(draft: &Draft, arrival: &'a Arrival) -> Self {
        let owner = draft.state.owner();
        let country = draft.state.country();
        let labelled = arrival.parties.iter().filter_map(|party| {
            Some((party, normalise::contact(arrival.text.get(party.span.clone())?, country)?))
        });
        let (own, others): (Vec<_>, Vec<_>) =
            labelled.unique_by(|(party, label)| (party.role, label.normalised.clone())).partition(
                |(_, label)| owner.is_some_and(|owner| owner.has_address(label, arrival.at)),
            );
        let is_own = own.iter().any(|(party, _)| party.role == Role::Sender);
        let author = arrival.author.unwrap_or(if is_own { Author::Owner } else { Author::Other });
        Addressed { arrival, print: draft.context.secret.imported(&arrival.digest), author, others }
    }
}

pub fn receive_all(
    draft: &mut Draft,
    import: &Held<Import>,
    arrivals: &[Arrival],
) -> Result<Vec<Fate>> {
    let all = arrivals.iter().map(|arrival| Addressed::new(draft, arrival)).collect_vec();
    look_ahead(draft, import.body.origin, &all);
    if draft.state.is_lacking() {
        return Ok(Vec::new());
    }
    all.iter().map(|one| receive(draft, import, one)).collect()
}

/// Asks for what nearly every slice needs, so that it is seldom decided more than once.
fn look_ahead(draft: &Draft, account: Option<Id>, all: &[Addressed]) {
    let state = &*draft.state;
    let view = draft.view();
    state.policy();
    for one in all {
        state.suppresses(&one.print);
        for stored in state.keyed::<Source>(Message::imported_key(&one.print.hash)) {
            state.root(stored.id());
        }
    }
    let labels = all.iter().flat_map(|one| {
        one.others
            .iter()
            .map(|(party, label)| (label, party.may_join && one.author == Author::Owner))
    });
    for (label, admits) in labels.unique_by(|(label, admits)| (&label.normalised, *admits)) {
        let was_lacking = !state.knows(Lookup::Key(label.key(Kind::Identifier)));
        state.suppresses(&draft.context.secret.address(label));
        account
            .iter()
            .for_each(|account| state.want(Lookup::Key(Mention::mapping_key(*account, label))));
        state.want(Lookup::Key(label.key(Kind::Organization)));
        let holders = state.keyed::<Identifier>(label.key(Kind::Identifier));
        for member in holders.iter().flat_map(|held| view.members(held.person)) {
            state.want(Lookup::Referrers(member, Kind::Identifier));
        }
        if admits && holders.is_empty() && !was_lacking {
            state.want(Lookup::Key(label.key(Kind::Mention)));
        }
    }
}

fn receive(draft: &mut Draft, import: &Held<Import>, one: &Addressed) -> Result<Fate> {
    let arrival = one.arrival;
    let sensitivity = import.sensitivity;
    let stored =
        draft.state.keyed::<Source>(Message::imported_key(&one.print.hash)).pop().map(Held::from);
    let is_forgotten = |label: &Label| draft.state.suppresses(&draft.context.secret.address(label));
    let (forgotten, others): (Vec<_>, Vec<_>) =
        one.others.iter().partition(|(_, label)| is_forgotten(label));
    let is_theirs =
        forgotten.iter().any(|(party, _)| party.role == Role::Sender || others.is_empty());
    if draft.state.suppresses(&one.print) || (stored.is_none() && is_theirs) {
        return Ok(Fate::Suppressed);
    }
    let origin = match &arrival.conversation {
        Some(name) => source::named_origin(draft, OriginKind::Conversation, name, sensitivity)?,
        None => import.body.origin.ok_or(Refusal::required("account"))?,
    };
    let source = stored.as_ref().map_or_else(|| draft.mint(), |stored| stored.id);
    let Arrival { folders, message_id, thread, at, .. } = arrival;
    let copy = Delivery {
        source,
        origin,
        import: import.id,
        folders: folders.clone(),
        message_id: message_id.clone(),
        thread: thread.clone(),
    };
    if let Some(stored) = stored {
        // Each import has its own copy, so that the message stays while any of them stands.
        let is_same = |known: &Delivery| {
            known.import == import.id
                && (known.origin, &known.folders, &known.message_id)
                    == (origin, folders, message_id)
        };
        if !draft.state.parts::<Delivery>(source).iter().any(|known| is_same(known)) {
            draft.add(sensitivity.max(stored.sensitivity), copy);
        }
        claim_for_owner(draft, stored, one);
        return Ok(Fate::Duplicate);
    }
    let form = Form {
        imported: true,
        channel: arrival.channel,
        timezone: arrival.timezone.clone(),
        speaker: arrival.speaker.clone(),
        passages: arrival.passages.clone(),
        truncated: arrival.truncated,
        proposed: false,
    };
    let message = Message { origin, key: one.print.hash.clone(), author: one.author, form };
    draft.create(
        source,
        sensitivity,
        Source { text: arrival.text.clone(), at: *at, provenance: Provenance::Message(message) },
    );
    draft.add(sensitivity, copy);
    let by_owner = one.author == Author::Owner;
    let mentions = others.iter().map(|(party, label)| {
        let found = Mention {
            source,
            message: one.print.hash.clone(),
            start: party.span.start,
            end: party.span.end,
            label: label.clone(),
            name: party.name.as_ref().and_then(|name| text::name("name", name).ok()),
            role: party.role,
            at: *at,
            context: origin,
            by_owner,
            admits: by_owner && party.may_join,
            resolution: Resolution::none(Reason::Unknown),
            described: None,
        };
        mention::add(draft, sensitivity, found)
    });
    let mentions = mentions.collect_vec();
    if !mentions.is_empty() {
        // The words of a message that went to someone forgotten may well name them.
        let summary =
            Some(&arrival.summary).filter(|summary| !summary.is_empty() && forgotten.is_empty());
        add_exchange(draft, (source, sensitivity), one, &mentions, summary);
    }
    // With a recipient left out, "you" could be taken for the wrong one.
    if forgotten.is_empty() {
        formation::form(draft, source, &arrival.findings);
    } else {
        source::withhold(draft, Withholding::new(source, [Withholding::WHOLE_MESSAGE]));
    }
    Ok(Fate::Imported)
}

fn add_exchange(
    draft: &mut Draft,
    (source, sensitivity): (Id, Sensitivity),
    one: &Addressed,
    mentions: &[Id],
    summary: Option<&String>,
) {
    let channel = one.arrival.channel;
    let occurred = one.arrival.at.known();
    let status = Status::Active;
    let kind = if channel == Some(Channel::Email) {
        InteractionKind::Email
    } else {
        InteractionKind::Message
    };
    let exchange = Interaction {
        kind,
        channel,
        attribution: Attribution::Observed,
        direction: Some(if one.author == Author::Owner {
            Direction::Outgoing
        } else {
            Direction::Incoming
        }),
        occurred: occurred.map(When::sent),
        timezone: one.arrival.timezone.clone(),
        status,
        supported_since: 1,
        report: None,
    };
    let interaction = draft.add(sensitivity, exchange);
    let mut about = vec![source];
    for mention in mentions.iter().copied() {
        let Some(found) = draft.state.get::<Mention>(mention) else { continue };
        let party = Party::Mention { mention, person: found.resolution.person };
        let role = found.role;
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

/// Mends a stored mail whose sender has since turned out to be the owner.
fn claim_for_owner(draft: &mut Draft, mut stored: Held<Source>, one: &Addressed) {
    match &mut stored.body.provenance {
        Provenance::Message(message)
            if (message.author, one.author) == (Author::Other, Author::Owner) =>
        {
            message.author = Author::Owner
        }
        _ => return,
    }
    let source = draft.revise(stored);
    for link in held(draft.state.referrers::<Evidence>(source)) {
        let Some(mut exchange) = draft.state.get::<Interaction>(link.body.subject).map(Held::from)
        else {
            continue;
        };
        if exchange.number == 1 && exchange.body.attribution == Attribution::Observed {
            exchange.body.direction = Some(Direction::Outgoing);
            for mut share in held(draft.state.parts::<Participant>(exchange.id)) {
                if share.body.role == Role::Sender {
                    share.body.listed = false;
                    draft.revise(share);
                }
            }
            draft.revise(exchange);
        }
    }
    for (_, label) in one.others.iter().filter(|(party, _)| party.may_join) {
        let mut mentions = held(draft.state.referrers::<Mention>(source)).into_iter();
        if let Some(mut found) = mentions.find(|found| found.body.label.same_as(label)) {
            found.body.by_owner = true;
            found.body.admits = true;
            let is_open = found.body.resolution.person.is_none();
            draft.revise(found);
            if is_open {
                mention::revisit(draft, label);
            }
        }
    }
}
