//! The one visibility rule, shared by every read, every write and replay, and the merges that it follows.

use crate::{
    Entry, Id, Record, Revision, Sensitivity, State, Viewer, limits,
    record::{Body, Mention, Redirect, Separation, Standing},
};

/// A state as a caller with a given ceiling may see it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub state: &'a State,
    pub ceiling: Sensitivity,
    pub viewer: Viewer,
}

impl<'a> View<'a> {
    /// As the operator sees it.
    pub fn of(state: &'a State, ceiling: Sensitivity) -> View<'a> {
        View { state, ceiling, viewer: Viewer::OPERATOR }
    }

    /// A revision is visible if it is within the ceiling and meant for the viewer, and so is all that it reveals.
    pub fn shows(&self, revision: &Revision) -> bool {
        revision.level <= self.ceiling
            && self.viewer.is_audience_of(&revision.record)
            && match &revision.record {
                // A merged person is the same human as their survivor.
                Record::Person(person) => {
                    let survivor = self.survivor(revision.id);
                    person.standing != Standing::Dismissed
                        && (survivor == revision.id || self.shows_all(&[survivor]))
                }
                // An operation stays in sight after dismissing someone, so that it can be undone.
                Record::Operation(operation) => {
                    let within =
                        |id: &&Id| self.state.root(**id).is_some_and(|p| p.level <= self.ceiling);
                    operation.people.iter().filter(within).count() == operation.people.len()
                }
                record => self.shows_all(&record.reveals()),
            }
    }

    /// The same for any revision, past ones included: its record must be visible now, and so must the record
    /// that it is a part of.
    pub fn shows_in_full(&self, revision: &Revision) -> bool {
        let is_current_shown = self.state.record(revision.id).is_some_and(|now| self.shows(now));
        let is_whole_shown = self.shows_all(&[revision.family()]);
        let linked = Entry::<Mention>::of(revision).and_then(|mention| mention.resolution.person);
        let is_person_shown = self.shows_all(linked.as_slice());
        is_current_shown && is_whole_shown && is_person_shown && self.shows(revision)
    }

    /// Looks at every id even after one fails, so that a partial state loads them all at once.
    pub fn shows_all(&self, ids: &[Id]) -> bool {
        let shown = |id: &&Id| self.state.root(**id).is_some_and(|root| self.shows(root));
        ids.iter().filter(shown).count() == ids.len()
    }

    pub fn get<T: Body>(&self, id: Id) -> Option<Entry<'a, T>> {
        self.state.get(id).filter(|entry| self.shows(entry.revision))
    }

    /// The visible ones among `entries`.
    pub fn only<T>(&self, mut entries: Vec<Entry<'a, T>>) -> Vec<Entry<'a, T>> {
        entries.retain(|entry| self.shows(entry.revision));
        entries
    }

    /// The same state with nothing hidden, for decisions that must not depend on who asks.
    pub fn unrestricted(&self) -> View<'a> {
        View::of(self.state, Sensitivity::Restricted)
    }

    /// The id that a person goes by, after all merges.
    pub fn survivor(&self, person: Id) -> Id {
        let next =
            |id: &Id| self.state.parts::<Redirect>(*id).iter().find(|r| r.active).map(|r| r.to);
        std::iter::successors(Some(person), next)
            .take(limits::CLUSTER_PEOPLE)
            .last()
            .unwrap_or(person)
    }

    /// Everyone merged with a person, visible or not, the survivor first.
    pub fn members(&self, person: Id) -> Vec<Id> {
        let mut members = vec![self.survivor(person)];
        let mut next = 0;
        while let Some(&member) = members.get(next).filter(|_| next < limits::CLUSTER_PEOPLE) {
            let redirects = self.state.referrers::<Redirect>(member).into_iter();
            members.extend(redirects.filter(|r| r.active && r.to == member).map(|r| r.from));
            next += 1;
        }
        members
    }

    /// The visible members of a person's cluster, the survivor first.
    pub fn cluster(&self, person: Id) -> Vec<Id> {
        self.members(person).into_iter().filter(|member| self.shows_all(&[*member])).collect()
    }

    /// What keeps two people's clusters apart.
    pub fn separations(&self, one: Id, other: Id) -> Vec<Entry<'a, Separation>> {
        let others = self.members(other);
        let all =
            self.members(one).into_iter().flat_map(|id| self.state.referrers::<Separation>(id));
        all.filter(|apart| apart.active && apart.people.iter().any(|id| others.contains(id)))
            .collect()
    }
}
