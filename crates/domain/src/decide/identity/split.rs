//! Splitting a person: moving chosen records, and what rests on them, to someone else.

use itertools::Itertools;

use super::{actions, mention, reassign};
use crate::{
    Id, Record, Refusal, Result,
    decide::{
        draft::{Draft, Held, held},
        text,
    },
    record::{
        Assertion, Assignment, Destination, Evidence, Identifier, Mention, MentionOutcome,
        Participant, Party, Person, Reason, Resolution, SeparationCause, Source,
    },
};

#[expect(clippy::large_enum_variant, reason = "a split holds few of them, briefly")]
enum Selected {
    Identifier(Held<Identifier>),
    Mention(Held<Mention>),
    Assertion(Held<Assertion>),
    Interaction(Vec<Held<Participant>>),
}

struct Split<'a> {
    /// Everyone merged with the person being split.
    cluster: Vec<Id>,
    target: Id,
    selected: &'a [Id],
}

/// Returns the person whom the split created.
pub fn run(draft: &mut Draft, source: Id, selected: &[Id], to: &Destination) -> Result<Option<Id>> {
    let person = draft.find::<Person>("source_id", source)?;
    let cluster = draft.view().members(source);
    let mut chosen = text::each("selected_ids", selected, |id| select(draft, &cluster, *id))?;
    let mail = mail_of_addresses(draft, &cluster, &chosen);
    let mail = mail.into_iter().filter(|mention| !selected.contains(&mention.id)).collect_vec();
    let moving =
        selected.iter().copied().chain(mail.iter().map(|mention| mention.id)).collect_vec();
    chosen.extend(mail.into_iter().map(Selected::Mention));
    let levels = selected.iter().filter_map(|id| Some(draft.state.root(*id)?.level));
    let sensitivity = levels.fold(person.sensitivity, Ord::max);
    let (target, created) = actions::destination(draft, to, sensitivity)?;
    let pair = actions::distinct(draft, source, target)?;
    let split = Split { cluster, target, selected: &moving };
    // Claims go first, while each mention still shows whom it was resolved to.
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
            Selected::Interaction(shares) => {
                shares
                    .iter()
                    .for_each(|share| reassign::participant(draft, share, Party::Person(target)));
            }
        }
    }
    actions::keep_apart(draft, pair, SeparationCause::Split);
    mention::revisit_person(draft, target);
    Ok(created)
}

/// Mail goes with its address, whatever name its header shows: the owner's decision outranks that.
fn mail_of_addresses(draft: &Draft, cluster: &[Id], chosen: &[Selected]) -> Vec<Held<Mention>> {
    let addresses = chosen.iter().filter_map(|item| match item {
        Selected::Identifier(held) if held.body.label.kind.is_contact() => Some(&held.body),
        _ => None,
    });
    let mentions = addresses.flat_map(|address| {
        let (start, end) = address.period.outer();
        let mut mentions = draft.state.keyed::<Mention>(address.label.key(crate::Kind::Mention));
        mentions.retain(|one| {
            let is_theirs = one.resolution.person.is_some_and(|person| cluster.contains(&person));
            is_theirs && one.resolution.is_automatic() && (start..end).contains(&one.at)
        });
        held(mentions)
    });
    mentions.unique_by(|mention| mention.id).collect()
}

fn select(draft: &Draft, cluster: &[Id], id: Id) -> Result<Selected> {
    let is_theirs = |person: Option<Id>| person.is_some_and(|person| cluster.contains(&person));
    let record = draft.state.root(id).filter(|found| draft.view().shows(found));
    let record = record.ok_or(Refusal::not_found(""))?;
    let selected = match &record.record {
        Record::Identifier(held) if is_theirs(Some(held.person)) => {
            Some(Selected::Identifier(draft.find("", id)?))
        }
        Record::Mention(found) if is_theirs(found.resolution.person) => {
            Some(Selected::Mention(draft.find("", id)?))
        }
        Record::Assertion(claim)
            if claim.claim.parties().iter().any(|party| is_theirs(party.person())) =>
        {
            Some(Selected::Assertion(draft.find("", id)?))
        }
        Record::Interaction(_) => {
            let mut shares = held(draft.state.parts::<Participant>(id));
            shares.retain(|share| share.body.listed && is_theirs(share.body.party.person()));
            Some(shares).filter(|shares| !shares.is_empty()).map(Selected::Interaction)
        }
        _ => None,
    };
    selected.ok_or(Refusal::invalid("", "must be listed in the source's identity evidence"))
}

impl Split<'_> {
    fn replace(&self, party: Party, with: Party) -> Party {
        if party.person().is_some_and(|person| self.cluster.contains(&person)) {
            with
        } else {
            party
        }
    }

    fn move_identifier(&self, draft: &mut Draft, identifier: Held<Identifier>) {
        // A write about the former holder is erased with them, and must not take this along.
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

    /// Moves the claims that rest on a selected mention. One that also rests on evidence
    /// that stays is given to neither side, until the owner assigns it.
    fn move_claims_of(&self, draft: &mut Draft, mention: &Held<Mention>) {
        let links = draft.state.referrers::<Evidence>(mention.body.source);
        let cited = links.iter().filter_map(|link| draft.state.get::<Assertion>(link.subject));
        let claims =
            cited.chain(draft.state.keyed(Mention::via_key(mention.id))).map(|claim| claim.id());
        for id in claims.filter(|id| !self.selected.contains(id)).collect::<Vec<_>>() {
            let Some(claim) = draft.state.get::<Assertion>(id).map(Held::from) else { continue };
            let parties = claim.body.claim.parties();
            if parties.iter().all(|party| self.replace(*party, Party::Owner) == *party) {
                continue;
            }
            let party = match self.sides(draft, &claim, &parties) {
                (false, _) => continue,
                (true, false) => Party::Mention { mention: mention.id, person: Some(self.target) },
                (true, true) => {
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

    /// Whether a claim has support from the side that moves, and from the side that stays.
    fn sides(&self, draft: &Draft, claim: &Held<Assertion>, parties: &[Party]) -> (bool, bool) {
        let own: Vec<Id> = parties.iter().filter_map(|party| party.mention()).collect();
        let mut moves = own.iter().any(|id| self.selected.contains(id));
        let mut stays = false;
        for link in draft.state.parts::<Evidence>(claim.id) {
            let mut mentions = draft.state.referrers::<Mention>(link.source);
            mentions.retain(|found| {
                found.resolution.person.is_some_and(|id| self.cluster.contains(&id))
            });
            // Where the claim names its mention, or quotes one, the source's others do not count.
            let is_meant = |found: &crate::Entry<Mention>| own.contains(&found.id());
            let is_quoted =
                |found: &crate::Entry<Mention>| link.start <= found.start && found.end <= link.end;
            if mentions.iter().any(is_meant) {
                mentions.retain(is_meant);
            } else if mentions.iter().any(is_quoted) {
                mentions.retain(is_quoted);
            }
            if link.body.revision >= claim.body.supported_since {
                moves |= mentions.iter().any(|found| self.selected.contains(&found.id()));
                stays |= mentions.iter().any(|found| !self.selected.contains(&found.id()));
                stays |= mentions.is_empty() && own.is_empty();
            }
        }
        (moves, stays)
    }
}
