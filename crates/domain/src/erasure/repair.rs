//! Taking back what an address book's card did to records that outlast it.
//!
//! A card may name a correspondent, end the job that an earlier card gave, or make stored mail
//! someone's history. If the card is erased, the revisions that did so are erased too, and each such
//! record gets a new revision without the change. A [`Plan`] lists these as [`Repair`]s, and
//! [`apply`] appends them when the erasure begins.

use itertools::Itertools;

use super::plan::{Node, Plan};
use crate::{
    Entry, Id, Kind, Record, Revision,
    draft::{Draft, Editable},
    identity::{display_form, enrolment, reassign},
    limits,
    record::{
        Admission, Assertion, Assignment, Cause, Identifier, Mention, Party, Person, Reason,
        Repair, Resolution, Standing, Status,
    },
};

/// Whether the owner has chosen nothing about a person.
fn is_untouched(person: &Person) -> bool {
    person.source.is_none() && person.standing == Standing::Provisional && !person.pinned
}

impl Plan {
    /// How many of a person's remaining mentions are read in order to judge them.
    pub const MENTIONS_READ: usize = 2_000;

    /// Judges what cards gave to a person who stays. `around` holds every revision of the person,
    /// and the latest revisions of their identifiers and remaining mentions.
    pub(super) fn judge_card_values(&mut self, node: Node, around: &[&Revision]) {
        let kept = around.iter().filter(|one| !self.has_reached(one.id)).collect_vec();
        let mentions = kept.iter().filter_map(|one| Entry::<Mention>::of(one)).collect_vec();
        let identifiers = kept.iter().filter_map(|one| Entry::<Identifier>::of(one)).collect_vec();
        let revisions = kept.iter().filter_map(|one| Entry::<Person>::of(one)).collect_vec();
        let Some(person) = revisions.iter().max_by_key(|one| one.revision.number) else { return };
        let is_from_cards = person.admission == Admission::OwnerStated
            && identifiers.iter().any(|one| one.is_from_card())
            && identifiers.iter().all(|one| one.is_from_card() || one.source.is_some());
        // Someone whom only the owner's decisions keep also keeps their addresses, so that the same
        // card finds them if it is imported again.
        if is_from_cards && mentions.is_empty() {
            return;
        }
        if is_from_cards && is_untouched(person) && mentions.iter().all(|one| is_adopted(one)) {
            self.adopters.push(node.record);
        }
        let is_shown = |identifier: &Entry<Identifier>| {
            let label = &identifier.label;
            let has_twin =
                identifiers.iter().any(|one| !one.is_from_card() && one.label.same_as(label));
            let is_display_name = label.value == person.display_name;
            let is_unread = mentions.len() >= Plan::MENTIONS_READ
                && !identifier.seen_in.is_some_and(|card| self.has_reached(card));
            let shows = |mention: &Entry<Mention>| {
                let name = mention.name.as_ref().map(|name| display_form(&name.value));
                mention.label.same_as(label) || !has_twin && name.as_ref() == Some(&label.value)
            };
            is_unread
                || mentions.iter().any(shows)
                || is_display_name && !has_twin && !is_untouched(person)
        };
        let (staying, lost): (Vec<&Entry<Identifier>>, Vec<_>) = (identifiers.iter())
            .partition(|one| !one.is_from_card() || one.status != Status::Active || is_shown(one));
        let is_lost = |name: &String| {
            lost.iter().any(|one| one.label.value == *name)
                && !staying.iter().any(|one| one.label.value == *name)
        };
        let usable = staying.iter().filter(|one| one.status == Status::Active);
        let usable = usable.filter(|one| one.revision.level <= person.revision.level);
        let next_name = usable.min_by_key(|one| (one.label.kind.is_contact(), one.id()));
        if is_lost(&person.display_name) {
            let Some(identifier) = next_name.map(|one| one.id()) else { return };
            self.surroundings.repairs.push(Repair::Rename { person: node.record, identifier });
        }
        for old in revisions.iter().filter(|one| is_lost(&one.display_name)) {
            self.doom(Node { position: old.revision.position, is_latest: false, ..node });
        }
        lost.iter().for_each(|identifier| self.reach(identifier.id()));
    }

    /// Takes the people who came from cards that are all erased, and who seem to be left only with
    /// messages that those cards made theirs. The caller has each judged by [`Plan::judge_adopter`].
    pub fn take_adopters(&mut self) -> Vec<Id> {
        std::mem::take(&mut self.adopters)
    }

    /// Erases a person if the latest revisions of all their `dependents` can do without them. Those
    /// records then stay, with their mentions unresolved as they would be without the cards.
    pub fn judge_adopter(&mut self, person: Id, dependents: &[&Revision]) {
        let kept = dependents.iter().filter(|one| !self.has_reached(one.id));
        let kept = kept.filter(|one| !matches!(one.kind(), Kind::Identifier | Kind::Suggestion));
        let kept = kept.collect_vec();
        let is_by_mention = |party: &Party| *party != Party::Person(person);
        let can_do_without = |one: &&&Revision| match &one.record {
            Record::Mention(mention) => is_adopted(mention),
            Record::Participant(part) => is_by_mention(&part.party),
            Record::Summary(summary) => summary.source.is_none(),
            Record::Assertion(claim) => {
                claim.claim.parties().iter().all(is_by_mention) && !claim.about.contains(&person)
            }
            _ => false,
        };
        let repairs = self.surroundings.repairs.len() + kept.len();
        if repairs > limits::DETACHED_RECORDS || !kept.iter().all(can_do_without) {
            return;
        }
        for record in kept.into_iter().map(|one| one.id) {
            self.detached.insert((record, person));
            self.surroundings.repairs.push(Repair::Detach { record, person });
        }
        self.reach(person);
    }

    /// Drops the repairs of records that have since been found to go, once the plan is complete.
    pub fn settle_repairs(&mut self) {
        let mut repairs = std::mem::take(&mut self.surroundings.repairs);
        repairs.retain(|repair| !self.has_reached(repair.record()));
        self.surroundings.repairs = repairs.into_iter().unique().collect();
    }
}

/// Whether a mention was resolved by its label alone, and would not have added its person.
fn is_adopted(mention: &Mention) -> bool {
    mention.resolution.is_automatic() && !mention.admits
}

/// Appends the revision that one repair calls for.
pub fn apply(draft: &mut Draft, repair: Repair) -> Option<()> {
    match repair {
        Repair::Rename { person, identifier } => rename(draft, person, identifier),
        Repair::Reopen { claim } => reopen(draft, claim),
        Repair::Detach { record, person } => detach(draft, record, person),
    }
}

fn rename(draft: &mut Draft, person: Id, identifier: Id) -> Option<()> {
    // Both are looked up before either is used, so that a partial state loads them together.
    let identifier = draft.state.get::<Identifier>(identifier);
    let mut person = Editable::from(draft.state.get::<Person>(person)?);
    let identifier = identifier?;
    let Person { standing, admission, pinned, .. } = person.body;
    let renamed =
        enrolment::new_person(&enrolment::shown_name(&identifier.label)?, standing, admission);
    person.body = Person { pinned, seen_in: identifier.seen_in, ..renamed };
    draft.revise(person);
    Some(())
}

/// Makes a claim hold again. It stays ended if its successor was itself replaced by a later card.
fn reopen(draft: &mut Draft, id: Id) -> Option<()> {
    let mut claim = Editable::from(draft.state.get::<Assertion>(id)?);
    let successor = claim.body.replaced_by.and_then(|id| draft.state.get::<Assertion>(id));
    claim.body.replaced_by = successor.and_then(|successor| successor.replaced_by);
    if claim.body.replaced_by.is_none() {
        claim.body.status = Status::Active;
        claim.body.period.to = None;
        claim.body.cause = Cause::Affirmed;
    }
    draft.revise(claim);
    Some(())
}

fn detach(draft: &mut Draft, record: Id, person: Id) -> Option<()> {
    let without = |party: Party| match party {
        Party::Mention { mention, .. } if party.person() == Some(person) => {
            Party::Mention { mention, person: None }
        }
        other => other,
    };
    let assignment = match Assignment::of(&draft.state.record(record)?.record)? {
        Assignment::Mention(_) => Assignment::Mention(Resolution::none(Reason::Unknown)),
        Assignment::Participant(party) => Assignment::Participant(without(party)),
        Assignment::About(about) => {
            Assignment::About(about.into_iter().filter(|id| *id != person).collect())
        }
        Assignment::Assertion { parties, .. } => Assignment::Assertion {
            parties: parties.into_iter().map(without).collect(),
            cause: Cause::Reassigned,
        },
        _ => return None,
    };
    reassign::set(draft, record, assignment);
    Some(())
}
