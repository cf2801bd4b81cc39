//! The one rule of visibility, which every read, every write and replay share. It also follows
//! merges, because a merged person is visible only if the person whom they were merged into is.

use super::{Entry, State, viewer::Viewer};
use crate::{
    Id, Record, Revision, Sensitivity, limits,
    record::{Body, Mention, Redirect, Separation, Standing},
};

/// A state as a caller with a given ceiling may see it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub state: &'a State,
    /// The highest sensitivity that the caller may see.
    pub ceiling: Sensitivity,
    pub viewer: Viewer,
}

impl<'a> View<'a> {
    /// Returns the view that the operator has under a ceiling.
    pub fn of(state: &'a State, ceiling: Sensitivity) -> View<'a> {
        View { state, ceiling, viewer: Viewer::OPERATOR }
    }

    /// Whether the caller may see a revision. It must be within the ceiling and meant for the
    /// viewer, and so must every record that it reveals.
    pub fn shows(&self, revision: &Revision) -> bool {
        revision.level <= self.ceiling
            && self.viewer.is_audience_of(&revision.record)
            && match &revision.record {
                // A merged person is the same human as their survivor, so hiding the survivor hides
                // them too.
                Record::Person(person) => {
                    let survivor = self.survivor(revision.id);
                    person.standing != Standing::Dismissed
                        && (survivor == revision.id || self.shows_all(&[survivor]))
                }
                // Only the sensitivity of its people counts, so that an operation which dismissed
                // someone stays visible and can be undone.
                Record::Operation(operation) => {
                    let within = |id: &&Id| {
                        self.state.root(**id).is_some_and(|person| person.level <= self.ceiling)
                    };
                    operation.people.iter().filter(within).count() == operation.people.len()
                }
                record => self.shows_all(&record.reveals()),
            }
    }

    /// Like [`View::shows`], for a revision that may be a past one and is shown with all its
    /// content. The record's current revision must be visible too, and so must the record that it
    /// is a part of and the person whom a mention is resolved to.
    pub fn shows_in_full(&self, revision: &Revision) -> bool {
        let is_current_shown = self.state.record(revision.id).is_some_and(|now| self.shows(now));
        let is_whole_shown = self.shows_all(&[revision.family()]);
        let linked = Entry::<Mention>::of(revision).and_then(|mention| mention.resolution.person);
        let is_person_shown = self.shows_all(linked.as_slice());
        is_current_shown && is_whole_shown && is_person_shown && self.shows(revision)
    }

    /// Whether all of some records are visible. It looks at every id even after one fails, so that
    /// a partial state loads them all at once.
    pub fn shows_all(&self, ids: &[Id]) -> bool {
        let shown = |id: &&Id| self.state.root(**id).is_some_and(|root| self.shows(root));
        ids.iter().filter(shown).count() == ids.len()
    }

    /// Returns a record of the type `T`, if it is visible.
    pub fn get<T: Body>(&self, id: Id) -> Option<Entry<'a, T>> {
        self.state.get(id).filter(|entry| self.shows(entry.revision))
    }

    /// Keeps the visible ones among `entries`.
    pub fn only<T>(&self, mut entries: Vec<Entry<'a, T>>) -> Vec<Entry<'a, T>> {
        entries.retain(|entry| self.shows(entry.revision));
        entries
    }

    /// Returns a view of the same state with nothing hidden, for decisions that must not depend on
    /// who asks.
    pub fn unrestricted(&self) -> View<'a> {
        View::of(self.state, Sensitivity::Restricted)
    }

    /// Returns the id that a person goes by after all merges. It is their own id if they were not
    /// merged into anyone.
    pub fn survivor(&self, person: Id) -> Id {
        let next = |id: &Id| {
            self.state
                .parts::<Redirect>(*id)
                .iter()
                .find(|redirect| redirect.active)
                .map(|redirect| redirect.to)
        };
        std::iter::successors(Some(person), next)
            .take(limits::CLUSTER_PEOPLE)
            .last()
            .unwrap_or(person)
    }

    /// Returns everyone who is merged with a person, visible or not, with the survivor first.
    /// Together they are the person's cluster.
    pub fn members(&self, person: Id) -> Vec<Id> {
        let mut members = vec![self.survivor(person)];
        let mut next = 0;
        while let Some(&member) = members.get(next).filter(|_| next < limits::CLUSTER_PEOPLE) {
            let redirects = self.state.referrers::<Redirect>(member).into_iter();
            members.extend(
                redirects
                    .filter(|redirect| redirect.active && redirect.to == member)
                    .map(|redirect| redirect.from),
            );
            next += 1;
        }
        members
    }

    /// Returns the visible members of a person's cluster, with the survivor first.
    pub fn cluster(&self, person: Id) -> Vec<Id> {
        self.members(person).into_iter().filter(|member| self.shows_all(&[*member])).collect()
    }

    /// Returns the active separations between any member of one person's cluster and any member of
    /// the other's.
    pub fn separations(&self, one: Id, other: Id) -> Vec<Entry<'a, Separation>> {
        let others = self.members(other);
        let all =
            self.members(one).into_iter().flat_map(|id| self.state.referrers::<Separation>(id));
        all.filter(|separation| {
            separation.active && separation.people.iter().any(|id| others.contains(id))
        })
        .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    use crate::{command::Command, record::Heard, state::viewer::Seat, test_space::TestSpace};

    #[test]
    fn hiding_a_person_hides_what_is_claimed_about_them() {
        let mut space = TestSpace::new();
        let new = json!({ "display_name": "Quill Marsh", "sensitivity": "restricted" });
        let hidden = space.write(json!({ "create_person": new }));
        let shown = space.person("Nan Oak");
        let about_hidden = space.fact(hidden, "keeps bees");
        let about_shown = space.fact(shown, "keeps bees");

        for (record, ceiling, expected) in [
            (about_shown, Sensitivity::Sensitive, true),
            (about_shown, Sensitivity::Internal, false),
            (about_hidden, Sensitivity::Sensitive, false),
            (about_hidden, Sensitivity::Restricted, true),
        ] {
            assert_eq!(View::of(&space.state, ceiling).shows_all(&[record]), expected, "{ceiling}");
        }
    }

    #[test]
    fn a_room_fact_is_shown_only_in_its_users_turns_in_its_channel() {
        let mut space = TestSpace::new();
        let new = json!({ "platform": "chat", "community": "club", "channel": "general", "user": "u1", "statement": "keeps bees" });
        let propose = Command::ProposeRoomFact(serde_json::from_value(new).unwrap());
        let fact = space.decide_id(propose).unwrap();
        let turn = |user, channel| {
            let heard = Heard::of("chat", Some("club"), Some(channel), user).unwrap().unwrap();
            Seat::Turn { user: heard.user_key(), channel: heard.channel_key() }
        };

        for (seat, expected) in [
            (turn("u1", "general"), true),
            (turn("u1", "random"), false),
            (turn("u2", "general"), false),
            (Seat::Outside, false),
            (Seat::Operator, true),
        ] {
            let view = View { viewer: Viewer { seat, ..Viewer::default() }, ..space.view() };
            assert_eq!(view.shows_all(&[fact]), expected, "{seat:?}");
        }
    }
}
