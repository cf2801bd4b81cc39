//! The rules of what an erasure reaches. The caller reads the dependency graph from storage, and
//! hands it to a [`Plan`] piece by piece.
//!
//! A record is *reached* if it is erased with all its revisions, and a revision is *doomed* if it
//! is erased. A revision that depends on a reached record is doomed. If it is its record's latest,
//! that record is reached in turn. Otherwise the record has been moved to someone else since, and
//! loses only that revision.
//!
//! A record that only loses some of its support is judged by the [`Rule`](super::Rule) of its kind,
//! and is either reached or *spared*.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use crate::{
    Entry, Id, Kind, Position, Record, Revision, Sensitivity,
    identity::display_form,
    record::{
        Admission, Assertion, Cause, Evidence, Identifier, Mention, OperationState, Person, Repair,
        Standing, Support, Surroundings, Verification,
    },
};

/// A revision without its content: all that a plan needs to know about most revisions.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub record: Id,
    pub kind: Kind,
    pub position: Position,
    pub is_latest: bool,
    pub level: Sensitivity,
}

/// A revision, and one record that it depends on or is part of.
pub type Edge = (Node, Id);

/// What an erasure has been found to reach so far.
#[derive(Default)]
pub struct Plan {
    /// The revisions that are erased.
    doomed: BTreeMap<Position, Node>,
    /// The records that are erased whole.
    reached: HashSet<Id>,
    /// The reached records whose revisions and dependents have yet to be looked up.
    frontier: Vec<Id>,
    /// The sources that are erased in their own right, and not as the text of another record that
    /// is erased.
    withdrawn: HashSet<Id>,
    /// The evidence that cites those sources.
    lost_citations: HashSet<Id>,
    /// The records with a doomed revision whose loss may leave another record without support.
    lost_support: HashMap<Id, Kind>,
    /// The latest revision of each record that the erasure touches and leaves.
    spared: BTreeMap<Id, Node>,
    /// The people who are yet to be judged by [`Plan::judge_adopter`].
    pub(super) adopters: Vec<Id>,
    /// Each record that stays although it depends on an erased person, with that person.
    pub(super) detached: HashSet<(Id, Id)>,
    /// Whether an import is being undone. Whatever the owner decided about its people then stays.
    pub undoing: bool,
    /// Whether people stay even if all the messages that they are known from are erased.
    pub keeps_companions: bool,
    pub surroundings: Surroundings,
    /// The revisions that the caller cannot see, although their own sensitivity is within the
    /// ceiling.
    pub unseen: HashSet<Position>,
}

impl Plan {
    /// Marks a record to be erased whole.
    pub fn reach(&mut self, record: Id) {
        if self.reached.insert(record) {
            self.frontier.push(record);
        }
    }

    /// Reaches a source, or a conversation with its sources, in its own right. An interaction that
    /// has no other evidence is then erased too.
    pub fn withdraw(&mut self, record: Id) {
        self.withdrawn.insert(record);
        self.reach(record);
    }

    /// Whether a record is marked to be erased whole.
    pub fn has_reached(&self, record: Id) -> bool {
        self.reached.contains(&record)
    }

    /// Takes up to `most` reached records whose revisions and dependents the caller is to look up
    /// next.
    pub fn take_frontier(&mut self, most: usize) -> Vec<Id> {
        self.frontier.split_off(self.frontier.len().saturating_sub(most))
    }

    /// Marks one revision to be erased.
    pub fn doom(&mut self, node: Node) {
        let supports = matches!(
            node.kind,
            Kind::Evidence
                | Kind::Assertion
                | Kind::Participant
                | Kind::Mention
                | Kind::Source
                | Kind::Delivery
                | Kind::Import
        );
        if self.doomed.insert(node.position, node).is_none() && supports {
            self.lost_support.insert(node.record, node.kind);
        }
    }

    /// Dooms a revision that depends on a reached record. If it is the latest, its record is
    /// reached too.
    pub fn follow(&mut self, (mut node, target): Edge) {
        node.is_latest &= !self.detached.contains(&(node.record, target));
        self.doom(node);
        if node.is_latest {
            self.reach(node.record);
        }
        match node.kind {
            _ if !self.withdrawn.contains(&target) => {}
            Kind::Source => _ = self.withdrawn.insert(node.record),
            Kind::Evidence => _ = self.lost_citations.insert(node.record),
            _ => {}
        }
    }

    /// Takes the records that were doomed since the last call and supported others. The caller
    /// judges those others next.
    pub fn take_fallen(&mut self) -> HashMap<Id, Kind> {
        std::mem::take(&mut self.lost_support)
    }

    /// Whether a node is the latest revision of a record that stays.
    fn keeps(&self, node: &Node) -> bool {
        node.is_latest && !self.has_reached(node.record)
    }

    /// Notes a record that the erasure touches and leaves, for the preview.
    pub fn spare(&mut self, node: Node) {
        self.spared.insert(node.record, node);
    }

    /// Judges an interaction by the revisions that depend on it. It stays if it has a participant
    /// left and, if it lost a source, some evidence too.
    pub fn judge_interaction(&mut self, interaction: Node, parts: &[Node]) {
        let remains = |kind| parts.iter().any(|part| part.kind == kind && self.keeps(part));
        let lost_a_source = parts.iter().any(|part| self.lost_citations.contains(&part.record));
        if remains(Kind::Participant) && (remains(Kind::Evidence) || !lost_a_source) {
            self.spare(interaction);
        } else {
            self.reach(interaction.record);
        }
    }

    /// Judges an imported message by the revisions that depend on it. It stays if it has a delivery
    /// left.
    pub fn judge_message(&mut self, message: Node, parts: &[Node]) {
        match parts.iter().any(|part| part.kind == Kind::Delivery && self.keeps(part)) {
            true => self.spare(message),
            false => self.withdraw(message.record),
        }
    }

    /// Judges a conversation or account by the revisions that depend on it. It stays if any of them
    /// does.
    pub fn judge_origin(&mut self, origin: Node, messages: &[Node]) {
        if !messages.iter().any(|message| self.keeps(message)) {
            self.reach(origin.record);
        }
    }

    /// Judges an organization by its `own` latest revision and the `claims` that depend on it. It
    /// stays if a direct write named it, or if an assertion about it is left.
    pub fn judge_organization(&mut self, organization: Node, own: &[&Revision], claims: &[Node]) {
        let is_named = own.iter().any(|one| !one.depends_on.is_empty());
        let is_claimed = |claim: &Node| claim.kind == Kind::Assertion && self.keeps(claim);
        if !is_named && !claims.iter().any(is_claimed) {
            self.reach(organization.record);
        }
    }

    /// Judges an assertion by all its revisions and evidence, oldest first.
    ///
    /// A revision stays if it lost no evidence, or if a citation that is left supports all of it.
    /// If the latest revision does not stay, the whole assertion is erased. Evidence that no
    /// remaining revision needs is erased too.
    pub fn judge_assertion(&mut self, assertion: Node, family: &[&Revision]) {
        let revisions = family.iter().filter_map(|one| Entry::<Assertion>::of(one)).collect_vec();
        let links = family.iter().filter_map(|one| Entry::<Evidence>::of(one)).collect_vec();
        let amends = |number| {
            let is_amendment =
                |cause| matches!(cause, Cause::Changed | Cause::Rejected | Cause::Transitioned);
            revisions.iter().any(|one| one.revision.number == number && is_amendment(one.cause))
        };
        let mut needed = BTreeSet::new();
        for one in revisions
            .iter()
            .filter(|one| !self.doomed.contains_key(&one.revision.position))
            .collect_vec()
        {
            let cited = links.iter().filter(|link| {
                (one.supported_since..=one.revision.number).contains(&link.body.revision)
            });
            let (lost, kept): (Vec<&Entry<Evidence>>, Vec<_>) =
                cited.partition(|link| self.has_reached(link.id()));
            // If the evidence for a later change is lost, words from before that change cannot
            // stand in for it.
            let since =
                lost.iter().map(|link| link.body.revision).filter(|number| amends(*number)).max();
            let is_whole = |link: &&Entry<Evidence>| {
                link.support == Support::Whole && Some(link.body.revision) >= since
            };
            if lost.is_empty() || kept.iter().any(is_whole) {
                needed.extend(kept.iter().map(|link| link.id()));
            } else if one.revision.position == assertion.position {
                // A claim that a card replaced holds again if only that card is lost.
                let is_ending = |link: &&Entry<Evidence>| link.support == Support::Part;
                let is_replaced = one.is_from_card() && one.replaced_by.is_some();
                let is_supported = kept.iter().any(|link| link.support == Support::Whole);
                let ending = lost.iter().find(|link| is_ending(link) && link.names.is_none());
                if !is_replaced || !is_supported || ending.is_none() {
                    return self.reach(assertion.record);
                }
                needed.extend(kept.iter().map(|link| link.id()));
                self.doom(Node { is_latest: false, ..assertion });
                self.surroundings.repairs.push(Repair::Reopen { claim: assertion.record });
            } else {
                self.doom(Node { position: one.revision.position, is_latest: false, ..assertion });
            }
        }
        links
            .iter()
            .filter(|link| !needed.contains(&link.id()))
            .for_each(|link| self.reach(link.id()));
        self.spare(assertion);
    }

    /// Judges a person who lost mentions. `around` holds every revision of the person, and the latest
    /// of some of the records that still depend on them.
    ///
    /// A provisional person who came from messages, and of whom nothing else speaks, is erased
    /// unless `keeps_companions` is set. Any other person stays, and loses only the identifiers
    /// that were seen in no message but the erased ones.
    pub fn judge_person(&mut self, person: Node, around: &[&Revision]) {
        let kept = around.iter().filter(|one| !self.has_reached(one.id)).collect_vec();
        let mentions = kept.iter().filter_map(|one| Entry::<Mention>::of(one)).collect_vec();
        let identifiers = kept.iter().filter_map(|one| Entry::<Identifier>::of(one)).collect_vec();
        let latest = kept.iter().filter(|one| one.position == person.position);
        let is_admitted = latest.filter_map(|one| Entry::<Person>::of(one)).any(|one| {
            let from_messages =
                matches!(one.admission, Admission::Correspondence | Admission::OwnerStated);
            from_messages && one.standing != Standing::Active && !one.pinned
        });
        let speaks = |one: &&&Revision| match &one.record {
            Record::Person(_) | Record::Identifier(_) => false,
            Record::Operation(operation) => {
                self.undoing && !operation.automatic && operation.state == OperationState::Completed
            }
            _ => true,
        };
        let is_spoken_of = kept.iter().any(speaks)
            || identifiers.iter().any(|identifier| identifier.seen_in.is_none());
        let is_companion = is_admitted && !is_spoken_of;
        if is_companion && !self.keeps_companions {
            return self.reach(person.record);
        }
        self.surroundings.affected.push(person.record);
        if is_companion {
            self.surroundings.companions.push(person.record);
            return self.spare(person);
        }
        self.judge_card_values(person, around);
        // When an import is undone, the person keeps the addresses from mail, so that the same mail finds
        // them if it is imported again.
        if self.undoing {
            return self.spare(person);
        }
        for identifier in identifiers
            .iter()
            .filter(|identifier| identifier.verification < Verification::OwnerConfirmed)
        {
            let shows = |mention: &Entry<Mention>| {
                let name = mention.name.as_ref().map(|name| display_form(&name.value));
                mention.label.same_as(&identifier.label)
                    || name.as_ref() == Some(&identifier.label.value)
            };
            if identifier.seen_in.is_some_and(|source| self.has_reached(source))
                && !mentions.iter().any(shows)
            {
                self.reach(identifier.id());
            }
        }
        self.spare(person);
    }

    /// Returns the positions of all doomed revisions, in order.
    pub fn positions(&self) -> Vec<Position> {
        self.doomed.keys().copied().collect()
    }

    /// Returns all doomed revisions, in order.
    pub fn doomed(&self) -> impl Iterator<Item = &Node> {
        self.doomed.values()
    }

    /// Returns the ids of the records that were spared.
    pub fn spared(&self) -> impl Iterator<Item = Id> {
        self.spared.keys().copied()
    }

    /// Returns the latest revision of each record that is erased whole.
    pub fn erased(&self) -> impl Iterator<Item = &Node> {
        self.doomed.values().filter(|node| node.is_latest)
    }

    /// Counts by kind what is erased, and then what is touched but stays. Only what the caller can
    /// see under a ceiling is counted.
    pub fn counts(&self, ceiling: Sensitivity) -> [BTreeMap<String, usize>; 2] {
        let tally = |nodes: Vec<&Node>| -> BTreeMap<String, usize> {
            let within = nodes.into_iter().filter(|node| self.is_seen(node, ceiling));
            let name = |node: &Node| {
                if node.is_latest { node.kind.plural() } else { "earlier_revisions".into() }
            };
            within.map(name).counts().into_iter().collect()
        };
        let goes =
            self.doomed.values().filter(|node| node.is_latest || !self.has_reached(node.record));
        [
            tally(goes.collect()),
            tally(self.spared.values().filter(|node| self.keeps(node)).collect()),
        ]
    }

    /// Returns the highest sensitivity among the touched revisions that the caller can see, which
    /// the preview must have too.
    pub fn level(&self, ceiling: Sensitivity) -> Sensitivity {
        let seen = self.touched().filter(|node| self.is_seen(node, ceiling));
        seen.map(|node| node.level).max().unwrap_or(Sensitivity::Public)
    }

    /// Returns every doomed revision, and the latest revision of each record that is spared.
    pub fn touched(&self) -> impl Iterator<Item = &Node> {
        self.doomed.values().chain(self.spared.values())
    }

    /// Whether the caller can see a revision under a ceiling.
    pub fn is_seen(&self, node: &Node, ceiling: Sensitivity) -> bool {
        node.level <= ceiling && !self.unseen.contains(&node.position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Instant;

    /// The latest revision of a record, which is made up from its position.
    fn node(position: u32, kind: Kind) -> Node {
        let record = Id::mint(Instant(0), position, 0);
        Node {
            record,
            kind,
            position: Position(position.into()),
            is_latest: true,
            level: Sensitivity::Sensitive,
        }
    }

    #[test]
    fn a_record_that_was_moved_away_loses_only_its_earlier_revision() {
        let person = node(1, Kind::Person);
        let moved = Node { is_latest: false, ..node(2, Kind::Assertion) };
        let theirs = node(3, Kind::Assertion);
        let mut plan = Plan::default();

        plan.reach(person.record);
        plan.follow((moved, person.record));
        plan.follow((theirs, person.record));

        assert_eq!(plan.positions(), [moved.position, theirs.position]);
        assert!(plan.has_reached(theirs.record));
        assert!(!plan.has_reached(moved.record));
    }

    #[test]
    fn an_interaction_stays_until_its_last_participant_is_erased() {
        let meeting = node(1, Kind::Interaction);
        let participants = [node(2, Kind::Participant), node(3, Kind::Participant)];
        let mut plan = Plan::default();

        for (participant, is_last) in participants.iter().zip([false, true]) {
            plan.reach(participant.record);
            plan.judge_interaction(meeting, &participants);
            assert_eq!(plan.has_reached(meeting.record), is_last);
        }
    }
}
