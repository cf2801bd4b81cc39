//! The rules of reach, applied to the dependency graph as it is handed in.
//!
//! A revision that depends on an erased record is doomed. If it is its record's latest, the
//! record is erased in turn, with every revision; otherwise the record was moved away, and loses
//! only that revision. Records that merely lose some support are judged by their kind's [`Rule`].

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use crate::{
    Entry, Id, Kind, Position, Record, Revision, Sensitivity,
    record::{
        Admission, Assertion, Cause, Evidence, Identifier, Mention, OperationState, Person,
        Standing, Support, Surroundings, Verification,
    },
};

/// How a kind of record is erased, besides with what it depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    WithDependencies,
    /// Also when its remaining evidence no longer supports all of it.
    Evidenced,
    /// Also when its last participant or its last source goes.
    Shared,
    /// Also when it came from messages, and nothing is left that speaks of it.
    Admitted,
    /// Also when it came from messages, and its last claim goes.
    Claimed,
    /// Also when it was imported, and its last copy goes.
    Delivered,
    /// Also when its last message goes.
    Container,
    /// Only with the whole space.
    WithSpace,
    /// Never: it is the record of an erasure, and holds no content.
    Lasting,
}

impl Kind {
    /// There is no catch-all, so a new kind does not compile until it has a rule.
    pub fn erasure_rule(self) -> Rule {
        match self {
            Kind::Assertion => Rule::Evidenced,
            Kind::Interaction => Rule::Shared,
            Kind::Person => Rule::Admitted,
            Kind::Organization => Rule::Claimed,
            Kind::Origin => Rule::Container,
            Kind::Source => Rule::Delivered,
            Kind::Import
            | Kind::Delivery
            | Kind::Dossier
            | Kind::Pause
            | Kind::Promotion
            | Kind::RoomPerson
            | Kind::RoomFact
            | Kind::Withholding
            | Kind::Identifier
            | Kind::Evidence
            | Kind::Participant
            | Kind::Summary
            | Kind::Mention
            | Kind::Redirect
            | Kind::Separation
            | Kind::Suggestion
            | Kind::Operation => Rule::WithDependencies,
            Kind::Policy | Kind::Owner | Kind::Rule | Kind::Suppression | Kind::Readmission => {
                Rule::WithSpace
            }
            Kind::Erasure | Kind::Blanking | Kind::Receipt => Rule::Lasting,
        }
    }
}

/// A revision without its content.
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

#[derive(Default)]
pub struct Plan {
    doomed: BTreeMap<Position, Node>,
    reached: HashSet<Id>,
    /// Reached, with revisions and dependents yet to be looked up.
    frontier: Vec<Id>,
    /// Sources that are erased as such, and not as the text of something else that goes.
    withdrawn: HashSet<Id>,
    /// Links to those sources.
    severed: HashSet<Id>,
    /// Doomed revisions whose loss may leave another record without support.
    fallen: HashMap<Id, Kind>,
    spared: BTreeMap<Id, Node>,
    /// Whether an import is being taken back, which leaves whatever the owner decided.
    pub undoing: bool,
    /// Whether people stay even if all the messages that they are known from go.
    pub keeps_companions: bool,
    pub surroundings: Surroundings,
    /// Revisions that the caller cannot see although their own sensitivity is within the ceiling.
    pub unseen: HashSet<Position>,
}

impl Plan {
    pub fn reach(&mut self, record: Id) {
        if self.reached.insert(record) {
            self.frontier.push(record);
        }
    }

    /// Reaches a source, or a conversation with its sources, and takes its support away.
    pub fn withdraw(&mut self, record: Id) {
        self.withdrawn.insert(record);
        self.reach(record);
    }

    pub fn has_reached(&self, record: Id) -> bool {
        self.reached.contains(&record)
    }

    /// The next records whose revisions and dependents are wanted.
    pub fn take_frontier(&mut self, most: usize) -> Vec<Id> {
        self.frontier.split_off(self.frontier.len().saturating_sub(most))
    }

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
            self.fallen.insert(node.record, node.kind);
        }
    }

    /// Takes a revision that depends on a reached record.
    pub fn follow(&mut self, (node, target): Edge) {
        self.doom(node);
        if node.is_latest {
            self.reach(node.record);
        }
        match node.kind {
            _ if !self.withdrawn.contains(&target) => {}
            Kind::Source => _ = self.withdrawn.insert(node.record),
            Kind::Evidence => _ = self.severed.insert(node.record),
            _ => {}
        }
    }

    /// The records whose targets are to be judged next.
    pub fn take_fallen(&mut self) -> HashMap<Id, Kind> {
        std::mem::take(&mut self.fallen)
    }

    fn keeps(&self, node: &Node) -> bool {
        node.is_latest && !self.has_reached(node.record)
    }

    /// Notes something that the erasure touches and leaves, for the preview.
    pub fn spare(&mut self, node: Node) {
        self.spared.insert(node.record, node);
    }

    /// Judges an interaction by the revisions that depend on it.
    pub fn judge_interaction(&mut self, interaction: Node, parts: &[Node]) {
        let remains = |kind| parts.iter().any(|part| part.kind == kind && self.keeps(part));
        let lost_a_source = parts.iter().any(|part| self.severed.contains(&part.record));
        if remains(Kind::Participant) && (remains(Kind::Evidence) || !lost_a_source) {
            self.spare(interaction);
        } else {
            self.reach(interaction.record);
        }
    }

    /// Judges an imported message by the revisions that depend on it.
    pub fn judge_message(&mut self, message: Node, parts: &[Node]) {
        match parts.iter().any(|part| part.kind == Kind::Delivery && self.keeps(part)) {
            true => self.spare(message),
            false => self.withdraw(message.record),
        }
    }

    /// Judges a conversation or account by the revisions that depend on it.
    pub fn judge_origin(&mut self, origin: Node, messages: &[Node]) {
        if !messages.iter().any(|message| self.keeps(message)) {
            self.reach(origin.record);
        }
    }

    /// Judges an organization by its latest revision, and the revisions that depend on it.
    pub fn judge_organization(&mut self, company: Node, own: &[&Revision], claims: &[Node]) {
        let is_named = own.iter().any(|one| !one.depends_on.is_empty());
        let is_claimed = |claim: &Node| claim.kind == Kind::Assertion && self.keeps(claim);
        if !is_named && !claims.iter().any(is_claimed) {
            self.reach(company.record);
        }
    }

    /// Judges an assertion by all its revisions and evidence links, oldest first.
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
            // Words from before an amendment cannot support what it added.
            let since =
                lost.iter().map(|link| link.body.revision).filter(|number| amends(*number)).max();
            let is_whole = |link: &&Entry<Evidence>| {
                link.support == Support::Whole && Some(link.body.revision) >= since
            };
            if lost.is_empty() || kept.iter().any(is_whole) {
                needed.extend(kept.iter().map(|link| link.id()));
            } else if one.revision.position == assertion.position {
                return self.reach(assertion.record);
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

    /// Judges a person who lost mentions, by the latest revisions of the person and of some of
    /// what still depends on them.
    pub fn judge_person(&mut self, person: Node, around: &[&Revision]) {
        let kept = around.iter().filter(|one| !self.has_reached(one.id)).collect_vec();
        let mentions = kept.iter().filter_map(|one| Entry::<Mention>::of(one)).collect_vec();
        let identifiers = kept.iter().filter_map(|one| Entry::<Identifier>::of(one)).collect_vec();
        let is_admitted = kept.iter().filter_map(|one| Entry::<Person>::of(one)).any(|entry| {
            let from_messages =
                matches!(entry.admission, Admission::Correspondence | Admission::OwnerStated);
            from_messages && entry.standing != Standing::Active && !entry.pinned
        });
        let speaks = |one: &&&Revision| match &one.record {
            Record::Person(_) | Record::Identifier(_) => false,
            Record::Operation(done) => {
                self.undoing && !done.automatic && done.state == OperationState::Completed
            }
            _ => true,
        };
        let is_spoken_of =
            kept.iter().any(speaks) || identifiers.iter().any(|held| held.seen_in.is_none());
        let is_companion = is_admitted && !is_spoken_of;
        if is_companion && !self.keeps_companions {
            return self.reach(person.record);
        }
        self.surroundings.affected.push(person.record);
        if is_companion {
            self.surroundings.companions.push(person.record);
            return self.spare(person);
        }
        // After an undo their addresses stay, so that the same mail finds them again.
        if self.undoing {
            return self.spare(person);
        }
        for held in
            identifiers.iter().filter(|held| held.verification < Verification::OwnerConfirmed)
        {
            let shows = |mention: &Entry<Mention>| {
                let name =
                    mention.name.as_ref().map(|name| crate::identity::display_form(&name.value));
                mention.label.same_as(&held.label) || name.as_ref() == Some(&held.label.value)
            };
            if held.seen_in.is_some_and(|source| self.has_reached(source))
                && !mentions.iter().any(shows)
            {
                self.reach(held.id());
            }
        }
        self.spare(person);
    }

    pub fn positions(&self) -> Vec<Position> {
        self.doomed.keys().copied().collect()
    }

    pub fn doomed(&self) -> impl Iterator<Item = &Node> {
        self.doomed.values()
    }

    pub fn spared(&self) -> impl Iterator<Item = Id> {
        self.spared.keys().copied()
    }

    /// The latest revisions of the records that go whole.
    pub fn erased(&self) -> impl Iterator<Item = &Node> {
        self.doomed.values().filter(|node| node.is_latest)
    }

    /// What goes and what stays, by kind, of all that lies within a ceiling.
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

    /// The highest sensitivity that those counts speak of.
    pub fn level(&self, ceiling: Sensitivity) -> Sensitivity {
        let seen = self.touched().filter(|node| self.is_seen(node, ceiling));
        seen.map(|node| node.level).max().unwrap_or(Sensitivity::Public)
    }

    /// Every revision that goes, and the latest revision of all that is spared.
    pub fn touched(&self) -> impl Iterator<Item = &Node> {
        self.doomed.values().chain(self.spared.values())
    }

    pub fn is_seen(&self, node: &Node, ceiling: Sensitivity) -> bool {
        node.level <= ceiling && !self.unseen.contains(&node.position)
    }
}
