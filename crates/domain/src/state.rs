//! The records in force at one position of one space, or as many of them as were asked for.
//!
//! A partial state notes each lookup that it could not answer. The caller then discards the
//! result, loads what is missing and runs again, so deciding and rendering stay pure while
//! reading only what they need.

use std::{
    collections::BTreeSet,
    ops::Deref,
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::{
    Id, Key, Kind, Position, Revision,
    policy::Policy,
    record::{Body, Owner},
};

/// A question that a state can be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lookup {
    Record(Id),
    /// A record and its parts.
    Family(Id),
    /// The records of one kind that depend on a record.
    Referrers(Id, Kind),
    Key(Key),
    /// Whether an erasure that is being cleaned up hides a record with this key.
    Doomed(Key),
}

/// A revision whose kind is known.
#[derive(Debug)]
pub struct Entry<'a, T> {
    pub revision: &'a Revision,
    pub body: &'a T,
}

impl<'a, T: Body> Entry<'a, T> {
    pub fn of(revision: &'a Revision) -> Option<Self> {
        T::of(&revision.record).map(|body| Entry { revision, body })
    }

    pub fn id(&self) -> Id {
        self.revision.id
    }
}

impl<T> Clone for Entry<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Entry<'_, T> {}

impl<T> Deref for Entry<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.body
    }
}

/// A point to which [`State::roll_back`] can return.
#[derive(Clone, Copy)]
pub struct Mark(usize, Position);

#[derive(Default)]
pub struct State {
    position: Position,
    records: HashMap<Id, Arc<Revision>>,
    /// Each list is sorted. Most hold one id, and ids mostly arrive in order.
    index: HashMap<Lookup, SmallVec<[Id; 1]>>,
    /// `None` when the state holds everything.
    loaded: Option<HashSet<Lookup>>,
    /// Records first written since the state was opened, of which storage knows nothing.
    unsaved: HashSet<Id>,
    /// The keys, of those asked about, that a record has which is being erased.
    doomed: HashSet<Key>,
    missing: Mutex<HashSet<Lookup>>,
    /// Each appended revision, with the one that it replaced.
    journal: Vec<(Arc<Revision>, Option<Arc<Revision>>)>,
}

impl State {
    /// A state that will be given every record.
    pub fn complete() -> State {
        State::default()
    }

    /// A state that starts empty and reports what it lacks.
    pub fn partial(position: Position) -> State {
        State { position, loaded: Some(HashSet::default()), ..State::default() }
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// Makes a stored revision the one in force, or with `None` leaves the record without one.
    pub fn set(&mut self, id: Id, revision: Option<Arc<Revision>>) -> Option<Arc<Revision>> {
        let filed: SmallVec<[Lookup; 8]> = revision.iter().flat_map(|new| lookups(new)).collect();
        let previous = match revision {
            Some(revision) => self.records.insert(id, revision),
            None => self.records.remove(&id),
        };
        for lookup in previous.iter().flat_map(|old| lookups(old)).filter(|l| !filed.contains(l)) {
            let ids = self.index.entry(lookup).or_default();
            if let Ok(at) = ids.binary_search(&id) {
                ids.remove(at);
            }
        }
        for lookup in filed {
            let ids = self.index.entry(lookup).or_default();
            if ids.last() < Some(&id) {
                ids.push(id);
            } else if let Err(at) = ids.binary_search(&id) {
                ids.insert(at, id);
            }
        }
        previous
    }

    /// Takes the answers to `lookups` from storage. Revisions appended since are kept.
    pub fn supply(&mut self, lookups: &[Lookup], found: Vec<Arc<Revision>>) {
        for revision in found {
            if !self.records.contains_key(&revision.id) {
                self.set(revision.id, Some(revision));
            }
        }
        self.loaded.iter_mut().for_each(|loaded| loaded.extend(lookups));
    }

    /// Takes the answer to a [`Lookup::Doomed`] that storage found a record for.
    pub fn supply_doomed(&mut self, key: Key) {
        self.doomed.insert(key);
    }

    pub fn is_doomed(&self, key: Key) -> bool {
        self.want(Lookup::Doomed(key));
        self.doomed.contains(&key)
    }

    pub(crate) fn append(&mut self, revision: Revision) {
        let revision = Arc::new(revision);
        self.position = revision.position;
        if revision.number == 1 {
            self.unsaved.insert(revision.id);
        }
        let previous = self.set(revision.id, Some(revision.clone()));
        self.journal.push((revision, previous));
    }

    pub fn mark(&self) -> Mark {
        Mark(self.journal.len(), self.position)
    }

    pub fn appended_since(&self, mark: Mark) -> impl ExactSizeIterator<Item = &Arc<Revision>> {
        self.journal[mark.0..].iter().map(|(revision, _)| revision)
    }

    /// Each revision appended since a mark, with the one that it replaced.
    pub fn changes_since(
        &self,
        mark: Mark,
    ) -> impl Iterator<Item = (&Revision, Option<&Revision>)> {
        self.journal[mark.0..].iter().map(|(after, before)| (after.as_ref(), before.as_deref()))
    }

    pub fn roll_back(&mut self, mark: Mark) {
        for (revision, previous) in self.journal.split_off(mark.0).into_iter().rev() {
            self.set(revision.id, previous);
        }
        self.position = mark.1;
    }

    /// The lookups that went unanswered since the last call.
    pub fn take_missing(&mut self) -> Vec<Lookup> {
        self.missing.get_mut().unwrap_or_else(PoisonError::into_inner).drain().collect()
    }

    /// Whether a result computed so far may rest on an unanswered lookup.
    pub fn is_lacking(&self) -> bool {
        !self.missing.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// Whether the state can answer a lookup.
    pub fn knows(&self, lookup: Lookup) -> bool {
        let Some(loaded) = &self.loaded else { return true };
        let known = match lookup {
            Lookup::Record(id) => self.records.contains_key(&id) || self.unsaved.contains(&id),
            Lookup::Family(id) | Lookup::Referrers(id, _) => self.unsaved.contains(&id),
            Lookup::Key(_) | Lookup::Doomed(_) => false,
        };
        known || loaded.contains(&lookup)
    }

    /// The ids of the records that it holds, in order.
    pub fn ids(&self) -> Vec<Id> {
        BTreeSet::from_iter(self.records.keys().copied()).into_iter().collect()
    }

    /// How many records it holds.
    pub fn size(&self) -> usize {
        self.records.len()
    }

    /// Notes that `lookup` is needed, ahead of its use if that saves a round trip.
    pub fn want(&self, lookup: Lookup) {
        if !self.knows(lookup) {
            self.missing.lock().unwrap_or_else(PoisonError::into_inner).insert(lookup);
        }
    }

    /// Any record, by id.
    pub fn record(&self, id: Id) -> Option<&Revision> {
        self.want(Lookup::Record(id));
        self.records.get(&id).map(Arc::as_ref)
    }

    /// A record that is no part of another. Its parts are loaded with it.
    pub fn root(&self, id: Id) -> Option<&Revision> {
        self.want(Lookup::Family(id));
        self.records.get(&id).map(Arc::as_ref).filter(|revision| revision.family() == id)
    }

    pub fn get<T: Body>(&self, id: Id) -> Option<Entry<'_, T>> {
        self.root(id).and_then(Entry::of)
    }

    /// The parts of a record that are of one kind, oldest first.
    pub fn parts<T: Body>(&self, id: Id) -> Vec<Entry<'_, T>> {
        self.find(Lookup::Family(id))
    }

    pub fn referrers<T: Body>(&self, id: Id) -> Vec<Entry<'_, T>> {
        self.find(Lookup::Referrers(id, T::KIND))
    }

    pub fn keyed<T: Body>(&self, key: Key) -> Vec<Entry<'_, T>> {
        self.find(Lookup::Key(key))
    }

    fn find<T: Body>(&self, lookup: Lookup) -> Vec<Entry<'_, T>> {
        self.want(lookup);
        let ids = self.index.get(&lookup).into_iter().flatten();
        ids.filter_map(|id| Entry::of(self.records.get(id)?)).collect()
    }

    /// Every held record of one kind, oldest first. Meant for a complete state.
    pub fn all<T: Body>(&self) -> Vec<Entry<'_, T>> {
        let mut all: Vec<_> = self.records.values().filter_map(|held| Entry::of(held)).collect();
        all.sort_by_key(Entry::id);
        all
    }

    pub fn policy(&self) -> &Policy {
        let stored = self.keyed::<Policy>(Kind::Policy.key()).pop();
        stored.map_or(Policy::standard(), |policy| policy.body)
    }

    pub fn owner(&self) -> Option<Entry<'_, Owner>> {
        self.keyed(Kind::Owner.key()).pop()
    }

    /// Where national phone numbers are dialled.
    pub fn country(&self) -> Option<&str> {
        self.owner()?.body.country.as_deref()
    }
}

fn lookups(revision: &Revision) -> impl Iterator<Item = Lookup> {
    let referrers = revision.depends_on.iter().map(|id| Lookup::Referrers(*id, revision.kind()));
    let keys = revision.record.keys().into_iter().map(Lookup::Key);
    revision.record.parent().map(Lookup::Family).into_iter().chain(referrers).chain(keys)
}
