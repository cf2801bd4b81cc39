//! Splitting a person who was mixed up with another: moving the selected records, and the claims
//! that rest on them, to someone else.

use itertools::Itertools;

use super::{
    mentions, reassign,
    targets::{self, Recipient},
};
use crate::{
    Entry, Id, Kind, Record, Refusal, Result,
    draft::{Draft, Editable, editable},
    record::{
        Assertion, Assignment, Destination, Evidence, Identifier, Mention, MentionOutcome,
        Participant, Party, Person, Reason, Resolution, SeparationCause, Source,
    },
    text::validate,
};

/// A record that was selected to move. For an interaction, it is the person's part in it that
/// moves.
#[expect(clippy::large_enum_variant, reason = "a split holds few of them, briefly")]
enum Selected {
    Identifier(Editable<Identifier>),
    Mention(Editable<Mention>),
    Assertion(Editable<Assertion>),
    Interaction(Vec<Editable<Participant>>),
}

/// A split that is being carried out.
struct Split<'a> {
    /// Everyone merged with the person being split.
    cluster: Vec<Id>,
    /// The person to whom the records move.
    target: Id,
    /// The ids of the records that move.
    selected: &'a [Id],
}

/// Which sides of a split the evidence for a claim comes from.
struct EvidenceSides {
    /// Some of it is about the person to whom records move.
    moves: bool,
    /// Some of it is about the person who is being split.
    stays: bool,
}

/// Moves the `selected` records from `source` to another person, keeps the two apart, and returns
/// the other person if they are new.
pub fn run(draft: &mut Draft, source: Id, selected: &[Id], to: &Destination) -> Result<Option<Id>> {
    let person = draft.find::<Person>("source_id", source)?;
    let cluster = draft.view().members(source);
    let mut chosen = validate::each("selected_ids", selected, |id| select(draft, &cluster, *id))?;
    let mail = mail_of_addresses(draft, &cluster, &chosen);
    let mail = mail.into_iter().filter(|mention| !selected.contains(&mention.id)).collect_vec();
    let moving =
        selected.iter().copied().chain(mail.iter().map(|mention| mention.id)).collect_vec();
    chosen.extend(mail.into_iter().map(Selected::Mention));
    let levels = selected.iter().filter_map(|id| Some(draft.state.root(*id)?.level));
    let sensitivity = levels.fold(person.sensitivity, Ord::max);
    let recipient = Recipient::of(draft, to, sensitivity)?;
    let target = recipient.person;
    let pair = targets::distinct(draft, source, target)?;
    let split = Split { cluster, target, selected: &moving };
    // Claims are moved first, while each mention still shows whom it was resolved to.
    for item in &chosen {
        if let Selected::Mention(mention) = item {
            split.move_claims_of(draft, mention);
        }
    }
    for item in chosen {
        match item {
            Selected::Identifier(identifier) => split.move_identifier(draft, identifier),
            Selected::Mention(mention) => {
                reassign::mention(draft, mention, Resolution::to(target, Reason::OwnerDecision))
            }
            Selected::Assertion(assertion) => reassign::assertion(draft, &assertion, |party| {
                split.replace(party, Party::Person(target))
            }),
            Selected::Interaction(participants) => {
                participants.iter().for_each(|participant| {
                    reassign::participant(draft, participant, Party::Person(target))
                });
            }
        }
    }
    targets::keep_apart(draft, pair, SeparationCause::Split);
    mentions::revisit_person(draft, target);
    Ok(recipient.created())
}

/// Returns the automatic mentions of the addresses that were selected. They move with their address
/// whatever display name they have, because the owner's decision outranks that.
fn mail_of_addresses(draft: &Draft, cluster: &[Id], chosen: &[Selected]) -> Vec<Editable<Mention>> {
    let addresses = chosen.iter().filter_map(|item| match item {
        Selected::Identifier(identifier) if identifier.body.label.kind.is_contact() => {
            Some(&identifier.body)
        }
        _ => None,
    });
    let mentions = addresses.flat_map(|address| {
        let (start, end) = address.period.outer();
        let mut mentions = draft.state.keyed::<Mention>(address.label.key(Kind::Mention));
        mentions.retain(|one| {
            let is_theirs = one.resolution.person.is_some_and(|person| cluster.contains(&person));
            is_theirs && one.resolution.is_automatic() && (start..end).contains(&one.at)
        });
        editable(mentions)
    });
    mentions.unique_by(|mention| mention.id).collect()
}

/// Checks that a selected record is visible, and belongs to someone in the `cluster` that is being
/// split.
fn select(draft: &Draft, cluster: &[Id], id: Id) -> Result<Selected> {
    let is_theirs = |person: Option<Id>| person.is_some_and(|person| cluster.contains(&person));
    let record = draft.state.root(id).filter(|revision| draft.view().shows(revision));
    let record = record.ok_or(Refusal::not_found(""))?;
    let selected = match &record.record {
        Record::Identifier(identifier) if is_theirs(Some(identifier.person)) => {
            Some(Selected::Identifier(draft.find("", id)?))
        }
        Record::Mention(mention) if is_theirs(mention.resolution.person) => {
            Some(Selected::Mention(draft.find("", id)?))
        }
        Record::Assertion(claim)
            if claim.claim.parties().iter().any(|party| is_theirs(party.person())) =>
        {
            Some(Selected::Assertion(draft.find("", id)?))
        }
        Record::Interaction(_) => {
            let mut participants = editable(draft.state.parts::<Participant>(id));
            participants.retain(|participant| {
                participant.body.listed && is_theirs(participant.body.party.person())
            });
            Some(participants)
                .filter(|participants| !participants.is_empty())
                .map(Selected::Interaction)
        }
        _ => None,
    };
    selected.ok_or(Refusal::invalid("", "must be listed in the source's identity evidence"))
}

impl Split<'_> {
    /// Returns `with` if `party` is the person who is being split, and otherwise `party`.
    fn replace(&self, party: Party, with: Party) -> Party {
        if party.person().is_some_and(|person| self.cluster.contains(&person)) {
            with
        } else {
            party
        }
    }

    /// Gives an identifier to the target.
    fn move_identifier(&self, draft: &mut Draft, identifier: Editable<Identifier>) {
        // A direct write about the former holder is erased with them. The identifier must not be
        // erased along with it, so it stops depending on that write.
        let goes_with_them = |source: &Id| {
            let source = draft.state.get::<Source>(*source);
            source.is_some_and(|source| {
                source.revision.depends_on.iter().any(|id| self.cluster.contains(id))
            })
        };
        let source = identifier.body.source.filter(|source| !goes_with_them(source));
        let moved =
            Assignment::Identifier { person: self.target, source, status: identifier.body.status };
        reassign::set(draft, identifier.id, moved);
    }

    /// Moves the claims that rest on a selected mention. A claim that also rests on evidence which
    /// stays is given to a new, ambiguous mention, until the owner assigns it.
    fn move_claims_of(&self, draft: &mut Draft, mention: &Editable<Mention>) {
        let links = draft.state.referrers::<Evidence>(mention.body.source);
        let cited = links.iter().filter_map(|link| draft.state.get::<Assertion>(link.subject));
        let claims =
            cited.chain(draft.state.keyed(Mention::via_key(mention.id))).map(|claim| claim.id());
        for id in claims.filter(|id| !self.selected.contains(id)).collect::<Vec<_>>() {
            let Some(claim) = draft.state.get::<Assertion>(id).map(Editable::from) else {
                continue;
            };
            let parties = claim.body.claim.parties();
            if parties.iter().all(|party| self.replace(*party, Party::Owner) == *party) {
                continue;
            }
            let party = match self.sides(draft, &claim, &parties) {
                EvidenceSides { moves: false, .. } => continue,
                EvidenceSides { moves: true, stays: false } => {
                    Party::Mention { mention: mention.id, person: Some(self.target) }
                }
                EvidenceSides { moves: true, stays: true } => {
                    let both = [self.cluster[0], self.target];
                    let resolution =
                        Resolution::open(MentionOutcome::Ambiguous, Reason::Split, both);
                    let open = draft
                        .add(mention.sensitivity, Mention { resolution, ..mention.body.clone() });
                    Party::Mention { mention: open, person: None }
                }
            };
            reassign::assertion(draft, &claim, |old| self.replace(old, party));
        }
    }

    /// Works out which sides of the split support a claim.
    fn sides(
        &self,
        draft: &Draft,
        claim: &Editable<Assertion>,
        parties: &[Party],
    ) -> EvidenceSides {
        let own: Vec<Id> = parties.iter().filter_map(|party| party.mention()).collect();
        let mut moves = own.iter().any(|id| self.selected.contains(id));
        let mut stays = false;
        for link in draft.state.parts::<Evidence>(claim.id) {
            let mut mentions = draft.state.referrers::<Mention>(link.source);
            mentions.retain(|mention| {
                mention.resolution.person.is_some_and(|id| self.cluster.contains(&id))
            });
            // If the claim has one of the source's mentions as a party, or else quotes one, the
            // source's other mentions do not count.
            let is_meant = |mention: &Entry<Mention>| own.contains(&mention.id());
            let is_quoted =
                |mention: &Entry<Mention>| link.start <= mention.start && mention.end <= link.end;
            if mentions.iter().any(is_meant) {
                mentions.retain(is_meant);
            } else if mentions.iter().any(is_quoted) {
                mentions.retain(is_quoted);
            }
            if link.body.revision >= claim.body.supported_since {
                moves |= mentions.iter().any(|mention| self.selected.contains(&mention.id()));
                stays |= mentions.iter().any(|mention| !self.selected.contains(&mention.id()));
                stays |= mentions.is_empty() && own.is_empty();
            }
        }
        EvidenceSides { moves, stays }
    }
}
