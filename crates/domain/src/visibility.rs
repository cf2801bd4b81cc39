//! The one visibility rule, shared by every read, every write and replay.

use crate::{
    Entry, Id, Record, Revision, Sensitivity, State,
    record::{Body, Standing},
};

/// A state as a caller with a given ceiling may see it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub state: &'a State,
    pub ceiling: Sensitivity,
}

impl<'a> View<'a> {
    /// A revision is visible if it is within the ceiling, and so is all that it reveals.
    pub fn shows(&self, revision: &Revision) -> bool {
        let dismissed =
            matches!(&revision.record, Record::Person(p) if p.standing == Standing::Dismissed);
        revision.level <= self.ceiling && !dismissed && self.shows_all(&revision.record.reveals())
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

    /// The id that a person goes by.
    pub fn survivor(&self, person: Id) -> Id {
        person
    }

    /// Everyone who is the same person as `person`, the survivor first.
    pub fn cluster(&self, person: Id) -> Vec<Id> {
        vec![person]
    }
}
